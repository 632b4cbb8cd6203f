#include "analysis/review/gate_effect.h"

#include <set>

#include "analysis/review/series_patterns.h"

namespace nightjar {

GateEffect FindGateEffect(std::span<const BranchView> branches, const CommandReceipt& receipt,
                          std::optional<PrNumber> pr) {
  GateEffect effect;
  std::set<std::string> listed;
  const auto add = [&](std::vector<LocatedRegression>& list, const LocatedRegression& located) {
    if (listed.insert(located.regression->id).second) list.push_back(located);
  };
  for (const std::string& id : receipt.regressions) {
    if (const auto located = LocateRegression(branches, id)) {
      add(effect.regressions, *located);
    } else {
      ++effect.gone;
    }
  }
  if (!receipt.series.empty()) {
    const std::vector<SeriesId> series = MatchSeries(branches.front().snapshot->catalog(), receipt.series);
    for (const LocatedRegression& located : OpenRegressionsOf(branches, series)) add(effect.regressions, located);
  }
  if (!pr) return effect;

  const Assessment assessment = Assessor(branches.front()).Assess(*pr, Detail::kSummary);
  for (const auto& regression : assessment.regressions) {
    if (regression->state == TriageState::kOpen) add(effect.others, {branches.front(), regression});
  }
  const Verdict outstanding = assessment.Outstanding();
  effect.pull_fails = outstanding == Verdict::kFailure;
  effect.pull_waits = outstanding == Verdict::kIncomplete || outstanding == Verdict::kUnmapped ||
                      (!assessment.final && assessment.verdict != Verdict::kUnmapped);
  return effect;
}

}  // namespace nightjar
