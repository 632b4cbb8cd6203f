#include "analysis/review/branch_state.h"

#include <algorithm>

#include "analysis/review/nightly_summary.h"
#include "analysis/review/range_regressions.h"

namespace nightjar {

BranchState StateOfBranch(Assessor& assessor, Time silence_seconds, Time now) {
  using Kind = BranchState::Kind;
  const Snapshot& snapshot = assessor.snapshot();
  if (snapshot.timeline().Nightlies().empty()) return {};
  const std::vector<Regression> all = RegressionsIn(assessor, {}, {.place = snapshot.line().Tip()});
  const auto open = static_cast<size_t>(std::ranges::count(all, TriageState::kOpen, &Regression::state));
  const auto lasts = [](const auto& episode) { return !episode->ended_at; };
  if (std::ranges::any_of(assessor.AllFailureEpisodes(), lasts)) return {Kind::kFailing, open};
  if (open > 0) return {Kind::kRegressed, open};

  const Nightly& latest = snapshot.timeline().Nightlies().back();
  if (silence_seconds > 0 && now - std::max(latest.time, latest.received_at) > silence_seconds) return {Kind::kStale};
  const NightlySummary summary = SummariseNightly(assessor, latest, Detail::kSummary);
  return {!summary.missing.empty() || summary.judged == 0 ? Kind::kIncomplete : Kind::kSound};
}

}  // namespace nightjar
