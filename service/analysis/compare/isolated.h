#pragma once

#include <memory>
#include <vector>

#include "analysis/compare/checks.h"

namespace nightjar {

// Method C: a PR's own run against the other PRs' runs of that week.
struct Isolated {
  const PrRun* own_run = nullptr;  // Null if the PR has no run.
  bool stale = false;              // The run is not of the PR's last commit.
  std::vector<Row> rows;           // With Detail::kSummary, those of banded series only.
  std::vector<Failure> failures;
  int judged = 0;
  Status worst = Status::kNoData;
  std::shared_ptr<const PrRun> joined;  // Owns `own_run`, where that was put together from several.

  const Row* Find(SeriesId id, const Catalog& catalog) const;
};

Isolated CompareIsolated(const Snapshot& snapshot, const PlacedPull& pull, Detail detail);

// The PRs among `numbers` whose own run is flagged on a series that is flagged in `rows`.
std::vector<PrNumber> LikelyAmong(const Snapshot& snapshot, const std::vector<PrNumber>& numbers,
                                  const std::vector<Row>& rows);

// The runs that a series' pool is drawn from.
std::vector<const PrRun*> PoolOf(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run, SeriesId id);

}  // namespace nightjar
