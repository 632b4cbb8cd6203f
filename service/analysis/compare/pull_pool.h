#pragma once

#include <optional>

#include "analysis/history/snapshot.h"

namespace nightjar {

// The other PRs' runs around a PR's own: those of its week or, for a series that too few of them have, of the weeks
// beside it too. It is quickest when asked for series by ascending id. One thread at a time.
class PullPool {
 public:
  PullPool(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run);

  PoolMedian MedianOf(SeriesId id);
  // True if a run may be held against it.
  bool IsEnough(const PoolMedian& pool) const { return pool.median && pool.votes >= snapshot_.rules().pool_min_runs; }
  // The runs behind that median, oldest first.
  PrRuns::List RunsOf(SeriesId id);
  // What those same runs say of another series.
  std::optional<double> MedianBeside(SeriesId id, SeriesId other);

 private:
  PoolMedian MedianOfWeek(SeriesId id);
  // The runs that are not the PR's, within so many weeks of its own. They are listed when first needed.
  Voters& Others(std::optional<Voters>& kept, int weeks);

  const Snapshot& snapshot_;
  const PlacedPull& pull_;
  int64_t week_;
  const WeekPool& shared_;
  SeriesCursor<WeekPool::Tally> tallies_;
  Voters own_;  // In that week.
  std::optional<Voters> narrow_, wide_;
};

// By time, with ties broken so that the order of arrival plays no part. Any run is later than none.
bool RanLater(const PrRun* a, const PrRun* b);

}  // namespace nightjar
