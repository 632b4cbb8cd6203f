#include "analysis/regress/acceptance.h"

#include <algorithm>

#include "analysis/judge/bands.h"
#include "analysis/regress/regressed_steps.h"
#include "base/text.h"

namespace nightjar {
namespace {

// A rerun moves a figure a little, and that must not reopen what was accepted. A change is still about the size that
// was accepted while it has grown by at most this share, or by the width of its clean band if that is more.
constexpr double kAcceptedGrowth = 0.25;

bool Accepts(const std::vector<AcceptedChange>& changes, const Row& row, const SeriesInfo& series) {
  const std::string key = KeyWithTestbed(series);
  const std::optional<double> worse_by = Worsening(row, series);
  return std::ranges::any_of(changes, [&](const AcceptedChange& accepted) {
    if (accepted.series != key) return false;
    if (!accepted.worse_by) return true;
    return worse_by &&
           *worse_by <= *accepted.worse_by + std::max(*accepted.worse_by * kAcceptedGrowth, series.band->clean);
  });
}

// Noise has no size, and what a night did to one scenario it may have done to its twin.
bool Dismisses(const Rules& rules, const std::vector<AcceptedChange>& changes, const SeriesInfo& series) {
  return std::ranges::any_of(changes, [&](const AcceptedChange& named) {
    const std::vector<std::string_view> parts = Split(named.series, '\0');
    return parts.size() >= 3 &&
           AreTwins(rules, {std::string(parts[0]), std::string(parts[1]), std::string(parts[2])}, series);
  });
}

// A probe narrows a window, so a decision is about any that overlaps the one that it was made on.
bool Overlaps(const Snapshot& snapshot, const TriageDecision& decision, const Row& row) {
  const std::optional<Place> pre = snapshot.line().Find(decision.pre_commit).place;
  const std::optional<Place> post = snapshot.line().Find(decision.post_commit).place;
  return pre && post && pre < row.post_place && row.pre_place < post;
}

template <typename Predicate>
Acceptance FindAcceptance(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row,
                          Predicate is_meant) {
  using Kind = TriageDecision::Kind;
  if (const Acknowledgement* on_pull = Covering(snapshot, pulls, row)) return {on_pull};
  const SeriesInfo& series = snapshot.catalog()[row.series];
  Acceptance found;
  for (const TriageDecision& one : snapshot.decisions()) {
    if (one.kind == Kind::kAcknowledge && is_meant(one) && Accepts(one.changes, row, series)) return {.decision = &one};
    if (one.kind == Kind::kDismiss && is_meant(one) && Dismisses(snapshot.rules(), one.changes, series)) {
      found.decision = &one;
    }
  }
  return found;
}

}  // namespace

const Acknowledgement* Covering(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row) {
  if (pulls.empty()) return nullptr;
  // Each PR of a window asks this, so it walks the few acknowledgements and not the window.
  const auto& all = snapshot.acknowledgements();
  for (auto next = all.lower_bound(pulls.front()); next != all.end() && next->first <= pulls.back(); ++next) {
    const Acknowledgement& one = next->second;
    if (!std::ranges::binary_search(pulls, next->first)) continue;
    if ((one.covers_all && one.verdict == Verdict::kRegression) ||
        Accepts(one.changes, row, snapshot.catalog()[row.series])) {
      return &one;
    }
  }
  return nullptr;
}

TriageState Acceptance::State() const {
  if (decision != nullptr && decision->kind == TriageDecision::Kind::kDismiss) return TriageState::kDismissed;
  return decision != nullptr || acknowledgement != nullptr ? TriageState::kAcknowledged : TriageState::kOpen;
}

Acceptance AcceptanceOf(const Snapshot& snapshot, const Row& row) {
  const std::vector<PrNumber> pulls = snapshot.pulls().LandedBetween(row.pre_place, *row.post_place).pulls;
  return FindAcceptance(snapshot, pulls, row, [&](const TriageDecision& one) { return Overlaps(snapshot, one, row); });
}

Acceptance AcceptanceOfOwnRun(const Snapshot& snapshot, PrNumber pr, const Row& row) {
  return FindAcceptance(snapshot, {pr}, row, [&](const TriageDecision& one) { return one.pr == pr; });
}

const TriageDecision* AcceptanceOfRangeRow(const Snapshot& snapshot, const Row& row) {
  for (const TriageDecision& one : snapshot.decisions()) {
    if (one.kind != TriageDecision::Kind::kAcknowledgeRow) continue;
    const bool meant = one.pre_commit.empty() || Overlaps(snapshot, one, row);
    if (meant && Accepts(one.changes, row, snapshot.catalog()[row.series])) return &one;
  }
  return nullptr;
}

}  // namespace nightjar
