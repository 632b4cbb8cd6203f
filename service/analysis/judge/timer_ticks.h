#pragma once

#include <map>
#include <span>
#include <string_view>

#include "analysis/judge/series_step.h"

namespace nightjar {

// A change of fewer ticks may be no more than rounding. It lies between one and two.
inline constexpr double kLeastTicks = 1.5;

// The resolution of a suite's timer: the largest power of ten of which all its recent times are multiples. A time that
// moves by one tick may have moved by next to nothing.
class TimerTicks {
 public:
  explicit TimerTicks(std::span<const SeriesStep> steps);

  // Zero for a series that is no time, and where too few different times rule out that they are round by chance.
  double Of(const SeriesStep& step) const;

 private:
  std::map<std::string_view, double> by_unit_;
};

}  // namespace nightjar
