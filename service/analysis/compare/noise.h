#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/history/project.h"
#include "analysis/judge/row.h"

namespace nightjar {

// Sets the status of one window's banded rows as the rules' judge sees it, and gives the flagged ones their usual
// noise and their confirmation.
void WeighAgainstNoise(const Project& project, std::span<Row* const> rows);

// The usual night-to-night change of a series before the nightly at `place`, in percent.
std::optional<double> UsualNoiseBefore(const Project& project, SeriesId id, int place);

// True if the series at `place` is back to where the flagged `row` started.
bool IsBackAt(const Project& project, const Row& row, int place);

// The info metrics of `row`'s scenario that moved most against their own noise between its two nightlies.
std::vector<Row> DeeperMoves(const Project& project, const Row& row);

struct SeriesNoise {
  SeriesId series = 0;
  size_t n = 0;
  double median = 0;
  std::optional<double> stddev;
  std::optional<double> cv;
  double p95 = 0;
};

std::vector<SeriesNoise> MeasureNoise(const Project& project, const std::vector<SeriesId>& series);

}  // namespace nightjar
