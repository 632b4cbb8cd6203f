#include "analysis/history/data_warnings.h"

#include <algorithm>
#include <map>

namespace nightjar {
namespace {

using WarnedNames = std::map<DataWarning::Kind, std::set<std::string>>;

// Enough to tell commits apart, and few enough that a prefix and its full hash mostly count as one.
constexpr size_t kWarnedDigits = 12;

std::vector<DataWarning> AsWarnings(const WarnedNames& found) {
  std::vector<DataWarning> warnings;
  for (const auto& [kind, names] : found) warnings.push_back({kind, names});
  return warnings;
}

// A run with a number, or with a branch where PRs' branches are known, may be an open PR's, and is no cause to warn.
std::set<const PrRun*> OwnerlessRuns(const PrRuns& runs, const PullIndex& pulls) {
  if (runs.Unnumbered().empty() || !pulls.AnyMerged([](const PlacedPull&) { return true; })) return {};
  const bool branches_known = pulls.AnyMerged([](const PlacedPull& pull) { return !pull.head_branch.empty(); });
  std::set<const PrRun*> ownerless;
  for (const auto& [branch, of_branch] : runs.Unnumbered()) {
    if (branch.empty() || !branches_known) ownerless.insert(of_branch.begin(), of_branch.end());
  }
  if (ownerless.empty()) return {};
  for (const PlacedPull* pull : pulls.Merged()) {
    for (const PrRun* run : runs.OwnedBy(*pull)) ownerless.erase(run);
  }
  return ownerless;
}

void FindIdleSeriesRules(const Catalog& catalog, WarnedNames& found) {
  if (catalog.Sorted().empty()) return;
  for (const SeriesRule& entry : catalog.rules().series) {
    const auto matches = [&](SeriesId id) { return catalog.rules().Matches(entry, catalog[id]); };
    const auto takes_band = [&](SeriesId id) { return catalog[id].band && catalog[id].band->by_user && matches(id); };
    if (std::ranges::none_of(catalog.Sorted(), matches)) {
      found[DataWarning::Kind::kUnmatchedSeriesRules].insert(entry.source);
    } else if ((entry.clean || entry.watch) && std::ranges::none_of(catalog.SortedDeciding(), takes_band)) {
      found[DataWarning::Kind::kIdleSeriesBands].insert(entry.source);
    }
  }
}

}  // namespace

std::vector<DataWarning> FindUnjudgedMetrics(const Catalog& catalog) {
  using Kind = DataWarning::Kind;
  WarnedNames found;
  for (const SeriesId id : catalog.Sorted()) {
    const SeriesInfo& series = catalog[id];
    if (series.mute || series.retired) continue;
    if (series.Decides() || series.NeitherWayIsBetter() || (series.rule != nullptr && series.rule->info)) continue;
    // Rules without bands by direction mean to judge only the metrics that they give a direction.
    const bool directed_by_rule = series.rule != nullptr && series.rule->better != Direction::kUnknown;
    if (catalog.rules().direction_bands.empty() && !directed_by_rule) continue;
    const bool directed = series.direction != Direction::kUnknown;
    found[directed ? Kind::kMetricsWithoutBand : Kind::kMetricsWithoutDirection].insert(series.metric);
  }
  return AsWarnings(found);
}

std::vector<DataWarning> FindDataWarnings(const Snapshot& snapshot) {
  using Kind = DataWarning::Kind;
  using State = CommitLocation::State;
  WarnedNames found;
  const auto add = [&](Kind kind, const std::string& commit) { found[kind].insert(commit.substr(0, kWarnedDigits)); };
  for (const SharedRun& run : snapshot.timeline().Unplaced()) {
    if (IsOfMergeQueue(*run)) continue;
    const State state = snapshot.line().Find(run->commit).state;
    add(state == State::kAmbiguous ? Kind::kAmbiguousCommits
        : state == State::kOffLine ? Kind::kCommitsOffLine
                                   : Kind::kUnknownCommits,
        run->commit);
  }
  for (const Confound& confound : snapshot.rules().confounds) {
    if (!confound.pr && !snapshot.line().Find(confound.commit).Reachable()) add(Kind::kLostConfounds, confound.commit);
  }
  for (const PrRun* run : OwnerlessRuns(snapshot.pr_runs(), snapshot.pulls())) add(Kind::kOwnerlessPrRuns, run->commit);
  for (const PrRun* run : snapshot.pr_runs().Undated()) add(Kind::kUndatedPrRuns, run->commit);
  for (const auto& commit : snapshot.pr_runs().LeftOut()) {
    for (const LeftOutRun& run : commit.second) {
      if (run.standing == RunStanding::kOtherUnit) add(Kind::kPrRunsInOtherUnits, run.commit);
      if (!IsUnconfirmed(run.standing)) continue;
      add(run.standing == RunStanding::kLate ? Kind::kLatePrRuns : Kind::kUnconfirmedPrRuns, run.commit);
    }
  }
  FindIdleSeriesRules(snapshot.catalog(), found);
  std::vector<DataWarning> warnings = AsWarnings(found);
  std::ranges::move(FindUnjudgedMetrics(snapshot.catalog()), std::back_inserter(warnings));
  return warnings;
}

}  // namespace nightjar
