#pragma once

// analysis/review: many assessments at once, for those who look after a branch. A range (here) has method B and the
// release gate (gate.h), and nightly_summary.h sums up one night. decisions.h turns what a person says of those into
// facts, and gate_effect.h says what that did to the gate.

#include <optional>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/compare/series_drift.h"
#include "analysis/review/silent_series.h"

namespace nightjar {

// One end of a range: a time, or else a place on the line.
struct RangeBound {
  std::string label;  // As the user wrote it; empty for an open end.
  std::optional<Time> time;
  std::optional<Place> place;
  bool forked = false;  // The label names a commit of a side branch, which left the line at `place`.
};

// Why a range does not ship.
struct GateReason {
  enum class Kind {
    // These block.
    kCountersFailed,
    kPullsFailed,
    kEndsRegressed,  // By method B.
    kOpenRegression,
    // These wait.
    kNoNightly,
    kPullsNotFinal,
    kPullsIncomplete,
    kPullsUnmapped,
    kNothingJudged,
    kSeriesSilent,  // Over a quarter of the judged series.
  };

  Kind kind = Kind::kNoNightly;
  std::vector<PrNumber> pulls;       // For the kinds that name PRs.
  std::vector<SeriesId> series;      // The counters, or the series that regressed from end to end or are silent.
  size_t failed_nightlies = 0;       // For kCountersFailed.
  std::optional<size_t> regression;  // For kOpenRegression: its index in the report.

  Gate Effect() const { return kind < Kind::kNoNightly ? Gate::kBlock : Gate::kWait; }
};

// Method B and the gate. In its rows, pre is the baseline and post the current value.
struct RangeReport {
  RangeBound from, to;
  Gate gate = Gate::kShip;
  std::vector<GateReason> reasons;  // Those that block come first.
  Verdict worst = Verdict::kClean;  // What is outstanding, as one level.
  std::vector<Place> nightlies;
  std::vector<Failure> failures;
  bool counters_reported = false;
  std::vector<Assessment> pulls;  // Ascending.
  std::vector<Row> rows;
  std::vector<Regression> regressions;
  std::vector<Regression> inherited;  // From before the range, and open at its end. They do not block.
  std::vector<SilentSeries> silent;   // At its end.
  bool mostly_silent = false;         // Over a quarter of the judged series are among those.
  bool any_judged = false;            // By method A or B.
  std::vector<SeriesDrift> drifts;
  std::vector<Caveat> caveats;
};

// True for a place, or the time that goes with it, from the start through the end.
bool IsWithin(const RangeBound& from, const RangeBound& to, Place place, Time time);

// The places of the nightlies in a range, both ends included.
std::vector<Place> NightliesIn(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to);

// True for a PR merged after the start, up to the end.
bool HoldsPull(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to, const PlacedPull& pull);

// B reads the first kind's series only, unless `all_kinds`. Throws InputError if the range runs backwards.
RangeReport JudgeRange(Assessor& assessor, const RangeBound& from, const RangeBound& to, bool all_kinds);

// The nightlies whose medians are a row's baseline and its current value.
std::pair<std::vector<Place>, std::vector<Place>> RangeEnds(const Snapshot& snapshot,
                                                            const std::vector<Place>& nightlies, SeriesId id);

}  // namespace nightjar
