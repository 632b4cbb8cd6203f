#pragma once

#include <optional>
#include <vector>

#include "analysis/assess/assessor.h"

namespace nightjar {

// What one nightly made of a group of series.
struct GridCell {
  int reported = 0;
  int flagged = 0;  // Watches, regressions, or counters that are not zero.
  int missing = 0;
  // The worst that the nightly's summary has for them. Empty if none of them was judged.
  std::optional<Verdict> verdict;
  std::optional<SeriesId> worst;  // The series behind a verdict that is not clean.
  // The median, over the series, of how much worse each is than its own median in the grid, in percent.
  std::optional<double> worse_pct;
};

struct GridRow {
  std::vector<SeriesId> series;  // By name. Either all are failure counters, or none is.
  std::vector<GridCell> cells;   // One for each nightly.
};

// The whole suite against the latest nightlies.
struct SuiteGrid {
  std::vector<Place> nightlies;  // Oldest first.
  std::vector<GridRow> rows;
};

// Each judged series has a row if they fit in `most_rows`; else each scenario; else neighbours by name share one.
// All failure counters share a further row.
SuiteGrid MakeSuiteGrid(Assessor& assessor, size_t nightlies, size_t most_rows);

}  // namespace nightjar
