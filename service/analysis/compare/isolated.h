#pragma once

#include <memory>
#include <span>
#include <vector>

#include "analysis/compare/checks.h"

namespace nightjar {

// Method C: a PR's own run against the other PRs' runs of that week.
struct Isolated {
  const PrRun* own_run = nullptr;  // Null if the PR has no run.
  bool stale = false;              // The run is not of the PR's last commit.
  std::vector<Row> rows;           // By scenario, backend, testbed and metric. Only with Detail::kFull.
  std::vector<Row> flagged;        // Worst first.
  std::vector<Failure> failures;
  int judged = 0;
  Status worst = Status::kNoData;
  std::shared_ptr<const PrRun> joined;  // Owns `own_run`, where that was put together from several.
};

Isolated CompareIsolated(const Snapshot& snapshot, const PlacedPull& pull, Detail detail);

// For each of `rows`, the status of its series in the PR's own run. It is no-data where that lacks the series.
std::vector<Status> OwnRunStatuses(const Snapshot& snapshot, const PlacedPull& pull, std::span<const Row> rows);

// The PRs among `numbers` whose own run is flagged on a series that is flagged in `rows`.
std::vector<PrNumber> LikelyAmong(const Snapshot& snapshot, const std::vector<PrNumber>& numbers,
                                  const std::vector<Row>& rows);

}  // namespace nightjar
