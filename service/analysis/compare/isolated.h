#pragma once

#include <memory>
#include <vector>

#include "analysis/compare/adjacent.h"

namespace nightjar {

// Method C: a PR's own run against the other PRs' runs of that week.
struct Isolated {
  const PrRun* head = nullptr;  // Null if the PR has no run.
  bool stale = false;           // The run is not of the PR's last commit.
  std::vector<Row> rows;        // With Detail::kSummary, those of banded series only.
  std::vector<Failure> failures;
  int judged = 0;
  Status worst = Status::kNoData;
  std::shared_ptr<const PrRun> joined;  // Owns `head`, where that was put together from several.

  const Row* Find(SeriesId id, const Catalog& catalog) const;
};

Isolated CompareIsolated(const Project& project, const PlacedPull& pull, Detail detail);

// The runs that a series' pool is drawn from.
std::vector<const PrRun*> PoolOf(const Project& project, const PlacedPull& pull, const PrRun& head, SeriesId id);

}  // namespace nightjar
