#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/assess/triage.h"
#include "analysis/assess/verdicts.h"
#include "analysis/compare/series_drift.h"

namespace nightjar {

// One end of a range: a time, or else a place on the line.
struct RangeBound {
  std::string label;  // As the user wrote it; empty for an open end.
  std::optional<Time> time;
  int place = -1;
  bool forked = false;  // The label names a commit of a side branch, which left the line at `place`.
};

// Method B and the gate. In its rows, pre is the baseline and post the current value.
struct RangeReport {
  RangeBound from, to;
  Gate gate = Gate::kShip;
  std::vector<std::string> reasons;
  std::vector<int> nightlies;  // Places.
  std::vector<Failure> failures;
  bool counters_reported = false;
  std::vector<PullVerdict> pulls;  // Ascending.
  std::vector<Row> rows;
  std::vector<Regression> regressions;
  std::vector<std::string> unowned;  // The series that regressed with no PR to own it, and did not recover.
  std::vector<SeriesDrift> drifts;
  std::vector<std::string> warnings;
};

// The places of the nightlies in a range, both ends included.
std::vector<int> NightliesIn(const Project& project, const RangeBound& from, const RangeBound& to);

// True for a PR merged after the start, up to the end.
bool HoldsPull(const Project& project, const RangeBound& from, const RangeBound& to, const PlacedPull& pull);

// B reads the first kind's series only, unless `all_kinds`. Throws InputError if the range runs backwards.
RangeReport JudgeRange(Verdicts& verdicts, const RangeBound& from, const RangeBound& to, bool all_kinds);

// The nightlies whose medians are a row's baseline and its current value.
std::pair<std::vector<int>, std::vector<int>> RangeEnds(const Project& project, const std::vector<int>& nightlies,
                                                        SeriesId id);

}  // namespace nightjar
