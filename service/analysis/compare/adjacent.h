#pragma once

// analysis/compare: the measurements around a change, as rows. Method A (here) compares the nightlies on either side of
// a PR. Method C (isolated.h) compares a PR's run with the median of that week's pool. Both go through the checks of
// checks.h, and read the failure counters of counters.h. Nothing here knows of verdicts or acknowledgements.

#include <string>
#include <vector>

#include "analysis/compare/checks.h"

namespace nightjar {

// kSummary keeps only the rows that moved or are missing. All else is the same.
enum class Detail { kSummary, kFull };

// Method A for one gap between nightlies. Every PR in the gap shares it.
struct Adjacent {
  bool contained = false;  // A nightly follows the gap.
  std::vector<Window> windows;
  std::vector<Row> rows;   // By scenario, backend and metric.
  std::vector<int> pulls;  // Of all the windows, ascending.
  std::vector<int> awaited_kinds;
  std::vector<Failure> failures;
  std::vector<Failure> baseline_failures;  // Those that the later nightlies do not have.
  bool counters_reported = false;
  int judged = 0;  // Rows.
  int missing = 0;
  int last_place = -1;  // Of the last nightly that was searched for failures.
  Status worst = Status::kNoData;
  std::vector<std::string> warnings;

  const Window* WindowOf(const Row& row, const Catalog& catalog) const;
};

// `gap` is the number of nightlies that do not contain the PRs in question.
Adjacent CompareAdjacent(const Project& project, int gap, Detail detail);

}  // namespace nightjar
