#include "analysis/judge/timer_ticks.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace nightjar {
namespace {

constexpr size_t kLeastDifferentTimes = 10;
// That many different times settle it, and more would only take time.
constexpr size_t kEnoughDifferentTimes = 200;
// A tick that is a smaller share of a time than this is of no consequence.
constexpr double kFinestShare = 1e-6;

bool IsMultipleOf(double value, double tick) {
  return std::abs(value / tick - std::round(value / tick)) < kFinestShare;
}

double LargestCommonTick(const std::set<double>& times) {
  const double smallest = *times.begin();
  double tick = std::pow(10, std::ceil(std::log10(smallest)));
  for (const double time : times) {
    while (!IsMultipleOf(time, tick)) {
      tick /= 10;
      if (tick <= smallest * kFinestShare) return 0;
    }
  }
  return tick;
}

}  // namespace

TimerTicks::TimerTicks(std::span<const SeriesStep> steps) {
  std::map<std::string_view, std::set<double>> times_by_unit;
  for (const SeriesStep& step : steps) {
    if (step.time_unit.empty()) continue;
    std::set<double>& times = times_by_unit[step.time_unit];
    for (const double value : step.values.first(step.post + 1)) {
      if (times.size() < kEnoughDifferentTimes && std::isnormal(value) && value > 0) times.insert(value);
    }
  }
  for (const auto& [unit, times] : times_by_unit) {
    if (times.size() >= kLeastDifferentTimes) by_unit_[unit] = LargestCommonTick(times);
  }
}

double TimerTicks::Of(const SeriesStep& step) const {
  const auto found = by_unit_.find(step.time_unit);
  if (found == by_unit_.end() || found->second == 0) return 0;
  return IsMultipleOf(step.Pre(), found->second) && IsMultipleOf(step.Post(), found->second) ? found->second : 0;
}

}  // namespace nightjar
