#pragma once

#include <span>
#include <vector>

#include "analysis/compare/gap_rows.h"

// Changes for the worse that no status shows. They decide nothing, but even a clean PR is told of them.

namespace nightjar {

// Each row rose by more than its metric's `warn_pct`, and far beyond its own noise.
struct WarningRises {
  std::vector<Row> rows;
};

// Each row's series is back after an absence too long to bridge, and its band would call the change a regression.
struct ReturnedWorse {
  std::vector<Row> rows;
};

// Many of a nightly's samples of one series are far worse than their median, which is all that is judged.
struct UnevenSeries {
  SeriesId series = 0;
  int bad_samples = 0;
  int samples = 0;
  double median = 0;
  double worst = 0;
};

struct UnevenSamples {
  std::vector<UnevenSeries> series;
};

WarningRises FindWarningRises(const Snapshot& snapshot, const GapRows& around);

// `rows` are those of the gap that ends at `post`.
ReturnedWorse FindReturnedWorse(const Snapshot& snapshot, std::span<const Row> rows, Place post);

// Only where the series' earlier nightlies were much more even. Flagged rows are left out.
UnevenSamples FindUnevenSamples(const Snapshot& snapshot, std::span<const Row> rows);

}  // namespace nightjar
