#include "analysis/judge/usual_noise.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "analysis/judge/cost_history.h"
#include "analysis/judge/noise_model.h"
#include "base/statistics.h"

namespace nightjar {

std::optional<double> UsualNoisePct(std::span<const double> values, int least_nights, const LearnedRules& rules) {
  std::vector<double> live(values.begin(), values.end());
  std::erase_if(live, [](double value) { return value <= 0; });
  if (std::ssize(live) < least_nights || LivesAroundZero(values)) return std::nullopt;
  // The series' own nights are all that is asked about, so nothing is lent to a short history.
  LearnedRules own = rules;
  own.min_history = std::min(rules.min_history, least_nights);
  const NoiseModel model = FitNoise(CostScale(Direction::kLower, live.back()).CostsOf(live), own);
  const auto recent = std::span(live).last(model.residuals.size());
  std::vector<double> changes_pct;
  for (size_t i = 1; i < recent.size(); ++i) {
    const double change_pct = 100 * std::abs(recent[i] / recent[i - 1] - 1);
    if (std::isfinite(change_pct) && !std::ranges::binary_search(model.level_starts, i)) {
      changes_pct.push_back(change_pct);
    }
  }
  if (changes_pct.empty()) return std::nullopt;
  return QuantileInPlace(changes_pct, rules.usual_quantile);
}

}  // namespace nightjar
