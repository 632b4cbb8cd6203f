#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

namespace nightjar {

// A series around a row's step. A nightly that lacks the series has no point.
struct Trend {
  std::vector<Point> points;  // In the order of the line.
  size_t step = 0;            // The index of the row's post.
};

// So many points lead up to the step in a table's cell, which a phone must have room for.
inline constexpr size_t kPointsBeforeStep = 10;

// It ends at `through`, or else one point after post, so that it stays the same as more nightlies come. Empty unless
// the row compares two nightlies.
std::optional<Trend> TrendOf(const Snapshot& snapshot, const Row& row, std::optional<Place> through = std::nullopt,
                             size_t before = kPointsBeforeStep);

// "▇█▇█│▁▂", from the least value to the greatest, with a bar at the step. "…" stands for the middle of a long stretch
// after it.
std::string Sparkline(const Trend& trend);

// "3,850 to 5,040 req/s": what the lowest and the highest block of the sparkline stand for.
std::string SparklineRange(const Trend& trend, std::string_view unit);

}  // namespace nightjar
