#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "analysis/history/snapshot.h"

namespace nightjar {

// What one series of a PR's run is held against.
struct BaselineValue {
  std::optional<double> value;  // Empty if there is too little to compare with.
  int runs = 0;                 // Behind it.
  double scatter = 0;           // The standard deviation of those runs. Zero if they are too few to tell.

  // The median of many runs is as certain as the mean of this many.
  double EffectiveRuns() const {
    constexpr double kMedianEfficiency = 0.64;
    return std::max(1.0, kMedianEfficiency * runs);
  }
  // The standard error of one run's distance from the value.
  double Error() const { return scatter * std::sqrt(1 + 1 / EffectiveRuns()); }
};

// What the nightlies, none of which has the PR, read when the baseline was measured and when the PR's run was.
struct BaseReadings {
  double then = 0;
  double now = 0;

  BaseReadings Reversed() const { return {now, then}; }
  // `value`, moved as they moved.
  double Shift(double value) const { return then > 0 && now > 0 ? value * now / then : value + now - then; }
};

// What the learned judge needs to know of a PR's run and its baseline.
struct BranchComparison {
  const PrRun* run = nullptr;
  std::function<BaselineValue(SeriesId)> baseline_of;
  std::function<std::optional<BaseReadings>(SeriesId)> base_of;
  Place noise_before;            // The nightlies before this place give the series' noise and the suite's record.
  bool same_machine = false;     // One job measured both sides.
  bool against_nightly = false;  // The baseline is the last of those nightlies.
};

// How much worse `value` is than `from`, in the series' own unit.
inline double WorseBy(const SeriesInfo& series, double from, double value) {
  return series.direction == Direction::kHigher ? from - value : value - from;
}

}  // namespace nightjar
