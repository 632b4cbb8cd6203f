#pragma once

// analysis/compare: the measurements around a change, as rows. Method A (here) compares the nightlies on either side of
// a PR. Method C (isolated.h) compares a PR's run with the median of that week's pool. Both go through the checks of
// checks.h, and read the failure counters of counters.h. Nothing here knows of verdicts or acknowledgements.

#include <string>
#include <vector>

#include "analysis/compare/caveats.h"
#include "analysis/compare/gap_rows.h"
#include "analysis/compare/isolated.h"
#include "analysis/judge/judge.h"

namespace nightjar {

// The rows that a report shows beside the flagged ones. They are picked once for all the PRs of a gap.
struct Highlights {
  std::vector<Row> deeper;     // The info metrics that moved with the flagged rows.
  std::vector<Row> improved;   // Best first.
  std::vector<Row> unjudged;   // Muted, missing or new.
  std::vector<Row> unchanged;  // The few that moved most,
  int unchanged_count = 0;     // of so many.
};

// Method A for one gap between nightlies. Every PR in the gap shares it.
struct Adjacent {
  std::vector<Window> windows;
  std::vector<Row> rows;     // By scenario, backend, testbed and metric.
  std::vector<Row> flagged;  // Worst first.
  Highlights highlights;     // Only with Detail::kFull.
  int judged = 0;            // Rows.
  int missing = 0;
  int muted = 0;
  int rows_left_out = 0;  // Of series that began after all its windows. Only with Detail::kFull.
  Status worst = Status::kNoData;
  bool nothing_banded = false;  // Series were compared, but the rules judge none of them.
  std::vector<TestbedKind> awaited_kinds;
  std::optional<Wait> wait;  // Set while later runs have yet to settle a finding.

  Landed landed;                        // In any window.
  std::vector<size_t> leading_windows;  // Those with a flagged row, worst first; all of them if none has one.
  Landed landed_in_leading;
  std::vector<PrNumber> likely;  // Of `landed`, the PRs whose own runs show what is flagged.

  // The last nightly that was searched for failures. Empty if no nightly follows the gap.
  std::optional<Place> last_place;
  std::vector<Failure> failures;
  Landed landed_with_failures;  // What may have caused those that are new.
  bool counters_reported = false;
  bool counters_missing = false;

  std::vector<Caveat> caveats;

  bool Contained() const { return last_place.has_value(); }
  // Null for a row that was not compared between nightlies, is not banded, or is muted.
  const Window* WindowOf(const Row& row, const Catalog& catalog) const;
};

// For the PRs that the nightly at `gap` is the first to contain.
Adjacent CompareAdjacent(SuiteRecord& record, const Judge& judge, NightlyIndex gap, Detail detail);

// True if method A compares the series across `place`.
bool NightliesJudge(const Snapshot& snapshot, SeriesId id, Place place);

// The regressed rows of a PR's own run on series that it does not, worst first. Nothing else speaks for those.
std::vector<Row> OpenOwnRegressions(const Snapshot& snapshot, const PlacedPull& pull, const Isolated& isolated);

}  // namespace nightjar
