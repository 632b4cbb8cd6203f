#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/judge.h"
#include "analysis/judge/row.h"

namespace nightjar {

// Sets the status of one window's banded rows as the rules' judge sees it, and gives the flagged ones their usual
// noise and their confirmation.
void WeighAgainstNoise(SuiteRecord& record, const Judge& judge, std::span<Row* const> rows);

// How many points after a post that reads: the judge's reach, and at least the one that confirms a finding.
int PointsReadAhead(const Judge& judge);

// The usual night-to-night change of a series before the nightly at `place`, in percent.
std::optional<double> UsualNoiseBefore(const Snapshot& snapshot, SeriesId id, Place place);

// True if the series at `place` is back to where the flagged `row` started.
bool IsBackAt(const Snapshot& snapshot, const Row& row, Place place);

// The info metrics of `row`'s scenario that moved most against their own noise between its two nightlies.
std::vector<Row> DeeperMoves(const Snapshot& snapshot, const Row& row);

// The same for each scenario that has a flagged row in `rows`, until there are `enough`.
std::vector<Row> DeeperMovesOfFlagged(const Snapshot& snapshot, std::span<const Row> rows, size_t enough);

struct SeriesNoise {
  SeriesId series = 0;
  size_t n = 0;
  double median = 0;
  std::optional<double> stddev;
  std::optional<double> cv;
  double p95 = 0;
  std::optional<double> usual_pct;  // Unlike `cv`, it leaves steps out.
};

// Over the nightlies at these places, which ascend.
std::vector<SeriesNoise> MeasureNoise(const Snapshot& snapshot, const std::vector<SeriesId>& series,
                                      const std::vector<Place>& nightlies);

}  // namespace nightjar
