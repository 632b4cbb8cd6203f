#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/review/range.h"

namespace nightjar {

// Empty fields match everything; the others may be globs.
struct SeriesFilter {
  std::string scenario;
  std::string backend;
  std::string metric;
  std::string testbed;

  bool Matches(const SeriesInfo& series, const Rules& rules) const;
};

// The quoted series that match. Throws NotFoundError, with a suggestion, if a filter is given and none does.
std::vector<SeriesId> SelectSeries(const Snapshot& snapshot, const SeriesFilter& filter);

// Why a series changed at one nightly.
struct Explanation {
  Row row;
  std::vector<Place> around;  // The places of the series' nightlies on either side.
  Window window;
  std::vector<PrNumber> likely;
  std::vector<const Confound*> confounds;  // All that landed in the window.
  std::vector<Row> moved_with;             // Worst first.
  std::vector<Row> deeper;
  std::vector<Failure> failures;
  std::vector<Caveat> caveats;
};

// Explains the first nightly at or after `when`. Of several series that match, takes the one that moved most.
Explanation Explain(Assessor& assessor, const SeriesFilter& filter, const RangeBound& when);

}  // namespace nightjar
