#include "analysis/compare/pull_pool.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/statistics.h"

namespace nightjar {
namespace {

PrRuns::List OwnRunsInWeek(const Snapshot& snapshot, const PlacedPull& pull, int64_t week) {
  PrRuns::List runs = snapshot.pr_runs().OwnedBy(pull);
  std::erase_if(runs,
                [&](const PrRun* run) { return WeekNumber(run->time) != week || !snapshot.pr_runs().IsPooled(*run); });
  return runs;
}

PoolMedian CountVotes(std::span<double> votes) {
  if (votes.empty()) return {};
  const double scatter = ScatterOf(votes);
  return {static_cast<int>(votes.size()), MedianInPlace(votes), scatter};
}

}  // namespace

bool RanLater(const PrRun* a, const PrRun* b) {
  return b == nullptr || std::tie(a->time, a->commit, a->pr) > std::tie(b->time, b->commit, b->pr);
}

PullPool::PullPool(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run)
    : snapshot_(snapshot),
      pull_(pull),
      week_(WeekNumber(own_run.time)),
      shared_(snapshot.PoolOfWeek(week_)),
      tallies_(shared_.tallies()),
      own_(snapshot.catalog(), OwnRunsInWeek(snapshot, pull, week_)) {}

Voters& PullPool::Others(std::optional<Voters>& kept, int weeks) {
  if (kept) return *kept;
  PrRuns::List runs = snapshot_.pr_runs().InWeeks(week_ - weeks, week_ + weeks);
  std::erase_if(runs, [&](const PrRun* run) { return run->BelongsTo(pull_); });
  return kept.emplace(snapshot_.catalog(), std::move(runs));
}

PoolMedian PullPool::MedianOfWeek(SeriesId id) {
  const WeekPool::Tally* tally = tallies_.Find(id);
  if (tally == nullptr) return {};
  const std::span<double> own = own_.VotesOn(id);
  return shared_.CanLeaveOut(own) ? shared_.Without(*tally, own) : CountVotes(Others(narrow_, 0).VotesOn(id));
}

PoolMedian PullPool::MedianOf(SeriesId id) {
  PoolMedian pool = MedianOfWeek(id);
  if (!IsEnough(pool)) pool = CountVotes(Others(wide_, snapshot_.rules().pool_widen_weeks).VotesOn(id));
  return pool;
}

PrRuns::List PullPool::RunsOf(SeriesId id) {
  Voters& voters = IsEnough(MedianOfWeek(id)) ? Others(narrow_, 0) : Others(wide_, snapshot_.rules().pool_widen_weeks);
  PrRuns::List runs = voters.RunsOn(id);
  std::sort(runs.begin(), runs.end(), [](const PrRun* a, const PrRun* b) { return RanLater(b, a); });
  return runs;
}

std::optional<double> PullPool::MedianBeside(SeriesId id, SeriesId other) {
  return CountVotes(Voters(snapshot_.catalog(), RunsOf(id)).AllVotesOn(other)).median;
}

}  // namespace nightjar
