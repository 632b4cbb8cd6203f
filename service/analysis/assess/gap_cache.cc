#include "analysis/assess/gap_cache.h"

namespace nightjar {

void GapCache::Invalidate(const Snapshot& snapshot, Place changed_from) {
  const std::lock_guard lock(mutex_);
  const size_t unchanged = snapshot.timeline().IndexFrom(changed_from).value();
  summaries_.resize(std::min(summaries_.size(), unchanged));
  summaries_.resize(snapshot.timeline().Nightlies().size(), {.since_version = snapshot.version()});
  recent_full_.clear();
  full_since_version_ = snapshot.version();
}

GapCache::Summary* GapCache::SummaryOf(const Snapshot& snapshot, NightlyIndex gap) {
  const size_t index = gap.value();
  return index < summaries_.size() && summaries_[index].since_version <= snapshot.version() ? &summaries_[index]
                                                                                            : nullptr;
}

std::shared_ptr<const Adjacent> GapCache::Find(const Snapshot& snapshot, NightlyIndex gap, Detail detail) {
  const std::lock_guard lock(mutex_);
  if (detail == Detail::kSummary) {
    const Summary* summary = SummaryOf(snapshot, gap);
    return summary == nullptr ? nullptr : summary->adjacent;
  }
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
  const std::lock_guard lock(mutex_);
  if (detail == Detail::kSummary) {
    if (Summary* summary = SummaryOf(snapshot, gap)) summary->adjacent = std::move(adjacent);
  } else if (snapshot.version() >= full_since_version_) {
    if (recent_full_.size() == kKeptInFull) recent_full_.pop_front();
    recent_full_.emplace_back(gap, std::move(adjacent));
  }
}

}  // namespace nightjar
