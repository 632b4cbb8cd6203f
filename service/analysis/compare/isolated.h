#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "analysis/compare/checks.h"
#include "analysis/compare/own_baseline.h"

namespace nightjar {

// Method C: a PR's own run against its baseline, which is most often the other PRs' runs of that week.
struct Isolated {
  const PrRun* own_run = nullptr;  // Null if the PR has no run.
  bool stale = false;              // The run is not of the PR's last commit.
  Against against = Against::kPool;
  std::string baseline_commit;    // See OwnBaseline.
  bool baseline_guessed = false;  // The same.
  std::vector<Row> rows;          // By scenario, backend, testbed and metric. Only with Detail::kFull.
  std::vector<Row> flagged;       // Worst first.
  std::vector<Failure> failures;
  std::vector<SeriesId> base_moved;  // The series of the rows with that note.
  int judged = 0;
  Status worst = Status::kNoData;
  std::shared_ptr<const PrRun> joined;  // Owns `own_run`, where that was put together from several.
};

// `nightly_flagged` are the rows that the nightlies around the PR flag. Under the learned judge they bear out, or
// withdraw, what the one run left unconfirmed.
Isolated CompareIsolated(SuiteRecord& record, const PlacedPull& pull, std::span<const Row> nightly_flagged,
                         Detail detail);

// For each of the nightlies' flagged `rows`, whether the PR's own run shows that step. It is no-data where the run
// lacks the series, or is too noisy to tell.
std::vector<Status> OwnRunStatuses(const Snapshot& snapshot, const PlacedPull& pull, std::span<const Row> rows);

// The PRs among `numbers` whose own run is flagged on a series that is flagged in `rows`.
std::vector<PrNumber> LikelyAmong(const Snapshot& snapshot, const std::vector<PrNumber>& numbers,
                                  const std::vector<Row>& rows);

}  // namespace nightjar
