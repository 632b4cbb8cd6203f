#include "analysis/tuning/hindsight.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/judge/bands.h"
#include "analysis/judge/cost_history.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

constexpr double kClearStepFactor = 1.1;

std::vector<double> NightsBefore(const SeriesStep& step) {
  const auto nights = step.Before().last(std::min<size_t>(step.post, kHindsightNights));
  return {nights.begin(), nights.end()};
}

std::vector<double> NightsFromPost(const SeriesStep& step) {
  const auto nights = step.FromPost().first(std::min<size_t>(step.FromPost().size(), kHindsightNights));
  return {nights.begin(), nights.end()};
}

}  // namespace

bool HasLasted(const SeriesStep& step, const SeriesInfo& series) {
  const Row row = CompareValues(step.series, series, Median(NightsBefore(step)), Median(NightsFromPost(step)));
  const std::optional<double> worse = Worsening(row, series);
  if (!worse || series.band->in_points) return IsFlagged(row.band);
  return *worse > 0 && *worse >= step.min_change_pct && !IsBelowMinChange(row, series);
}

bool IsClearStep(const SeriesStep& step) {
  if (step.post < kHindsightNights || step.FromPost().size() < kHindsightNights || step.Pre() <= 0) return false;
  const CostScale scale(step.better, step.Pre());
  if (scale.CostOf(step.Post()) <= scale.CostOf(step.Pre())) return false;
  const std::vector<double> before = scale.CostsOf(NightsBefore(step));
  const std::vector<double> after = scale.CostsOf(NightsFromPost(step));
  const double low = Median(before);
  const double high = Median(after);
  const auto is_high = [&](double cost) { return cost > std::midpoint(low, high); };
  return high - low >= std::log(kClearStepFactor) && !is_high(before.back()) && is_high(after.front()) &&
         std::ranges::count_if(before, is_high) <= 1 && std::ranges::count_if(after, is_high) >= kHindsightNights - 1;
}

}  // namespace nightjar
