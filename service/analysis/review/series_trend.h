#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// A series at a glance. It describes, and judges nothing.
struct SeriesTrend {
  SeriesId series = 0;
  std::span<const double> recent;  // Its latest values, oldest first.
  std::optional<double> usual_pct;
  // From the median of the first few of those to that of the last few, as a range compares its ends.
  std::optional<double> change_pct;
};

enum class TrendOrder { kName, kNoise, kChange };

// The series whose names hold every word of `find`, in any case. The noisiest or the most worsened come first, and
// those with no such figure last. They point into the snapshot.
std::vector<SeriesTrend> FindTrends(const Snapshot& snapshot, std::string_view find, TrendOrder order);

// How much worse `value` is than `from`, in percent. Empty if `from` is zero, or neither way is better.
std::optional<double> WorsePct(const SeriesInfo& series, double from, double value);

// False for a series' first point, and for one after a longer absence than the rules bridge.
bool FollowsClosely(const Snapshot& snapshot, SeriesId id, size_t point);

}  // namespace nightjar
