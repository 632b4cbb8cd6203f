#include "analysis/history/pr_run_expiry.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_set>

namespace nightjar {
namespace {

// Those at its head or, lacking any, all its own.
PrRuns::List RunsThatMayBeJudged(const PrRuns& runs, const PullRequest& pull) {
  const auto off_head = [&](const PrRun* run) { return !SameCommit(run->commit, pull.head_commit); };
  PrRuns::List own = runs.OwnedBy(pull);
  if (!std::ranges::all_of(own, off_head)) std::erase_if(own, off_head);
  return own;
}

// A PR that the service has not heard of may be open too.
PrRuns::List RunsThatMayBeJudged(const Snapshot& snapshot) {
  PrRuns::List runs = snapshot.pr_runs().All();
  std::erase_if(runs, [&](const PrRun* run) { return !run->pr || snapshot.pulls().Find(*run->pr) != nullptr; });
  for (const auto& pulls : {snapshot.pulls().Merged(), snapshot.pulls().Open()}) {
    for (const PlacedPull* pull : pulls) {
      std::ranges::copy(RunsThatMayBeJudged(snapshot.pr_runs(), *pull), std::back_inserter(runs));
    }
  }
  return runs;
}

std::unordered_set<const PrRun*> NeededRuns(const Snapshot& snapshot) {
  std::unordered_set<const PrRun*> needed;
  std::set<int64_t> weeks;
  for (const PrRun* run : RunsThatMayBeJudged(snapshot)) {
    needed.insert(run);
    weeks.insert(WeekNumber(run->time));
  }
  const int widen = snapshot.rules().pool_widen_weeks;
  for (const int64_t week : weeks) {
    for (const PrRun* run : snapshot.pr_runs().InWeeks(week - widen, week + widen)) needed.insert(run);
  }
  return needed;
}

}  // namespace

std::vector<std::string> UnneededPrRuns(const Snapshot& snapshot, Time time) {
  const std::unordered_set<const PrRun*> needed = NeededRuns(snapshot);
  std::set<std::string> kept;
  std::set<std::string> unneeded;
  for (const PrRun* group : snapshot.pr_runs().All()) {
    const bool recent = group->time >= time ||
                        std::ranges::any_of(group->runs, [&](const auto& run) { return run->received_at >= time; });
    const bool keep = recent || group->undated || needed.contains(group);
    for (const SharedRun& run : group->runs) (keep ? kept : unneeded).insert(run->digest);
  }
  for (const auto& commit : snapshot.pr_runs().LeftOut()) {
    for (const LeftOutRun& run : commit.second) {
      if (run.received_at < time && !kept.contains(run.digest)) unneeded.insert(run.digest);
    }
  }
  return {unneeded.begin(), unneeded.end()};
}

}  // namespace nightjar
