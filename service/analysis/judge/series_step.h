#pragma once

#include <span>

#include "analysis/history/snapshot.h"

namespace nightjar {

// How many points of a series a judge reads around a step. A new or changed point invalidates the comparisons that can
// reach it, and no others.
struct Reach {
  int back = 1;   // Before post, so pre counts.
  int ahead = 0;  // After post.
};

// Some nightlies of one series, oldest first, and the step to judge: from `post - 1` to `post`.
struct SeriesStep {
  std::span<const double> values;
  std::span<const Place> places;  // One for each value, ascending. Series that share a nightly share its place.
  size_t post = 0;                // 0 if the series has no earlier nightly to compare with.
  Direction better = Direction::kLower;
  std::span<const MachineKey> machines;  // Empty, or one for each value.
  // The runs of pre and of post, earliest first, where one was measured again. A series that always has several runs
  // has none here: their median is its usual kind of value.
  std::span<const Reading> pre_runs;
  std::span<const Reading> post_runs;

  SeriesId series = 0;
  double min_change_pct = 0;  // A change must reach both to count.
  double min_change_abs = 0;
  double min_alarm_pct = 0;    // A smaller change that counts is a watch.
  std::string_view time_unit;  // Empty unless the values are times.

  std::span<const double> Before() const { return values.first(post); }
  std::span<const double> FromPost() const { return values.subspan(post); }
  double Pre() const { return values[post - 1]; }
  double Post() const { return values[post]; }
};

// The step of a series that ends at `post`, with only the points within `reach`. What came before a long absence is
// left out, since the code and the machine may both have changed unseen.
SeriesStep StepWithin(const Snapshot& snapshot, SeriesId id, Place post, Reach reach);

}  // namespace nightjar
