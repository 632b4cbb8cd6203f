#include "analysis/assess/gap_cache.h"

namespace nightjar {

void GapCache::Invalidate(const History::Revision& revision) {
  if (!revision.changed_from) return;
  const Snapshot& snapshot = *revision.snapshot;
  // The judge reads no PR run, and its findings are the costly part.
  if (const auto from = revision.changed_without_pr_runs_from) findings_.Invalidate(snapshot, *from);
  summaries_.Invalidate(snapshot, *revision.changed_from);
  const std::lock_guard lock(mutex_);
  recent_full_.clear();
  full_since_version_ = snapshot.version();
}

std::shared_ptr<const Adjacent> GapCache::Find(const Snapshot& snapshot, NightlyIndex gap, Detail detail) {
  if (detail == Detail::kSummary) return summaries_.Find(snapshot, gap);
  const std::lock_guard lock(mutex_);
  if (snapshot.version() < full_since_version_) return nullptr;
  for (const auto& [kept_gap, adjacent] : recent_full_) {
    if (kept_gap == gap) return adjacent;
  }
  return nullptr;
}

void GapCache::Keep(const Snapshot& snapshot, NightlyIndex gap, Detail detail,
                    std::shared_ptr<const Adjacent> adjacent) {
  // PRs are mostly asked for in order.
  constexpr size_t kKeptInFull = 4;
  if (detail == Detail::kSummary) return summaries_.Keep(snapshot, gap, std::move(adjacent));
  const std::lock_guard lock(mutex_);
  if (snapshot.version() >= full_since_version_) {
    if (recent_full_.size() == kKeptInFull) recent_full_.pop_front();
    recent_full_.emplace_back(gap, std::move(adjacent));
  }
}

}  // namespace nightjar
