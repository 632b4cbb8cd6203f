#include "analysis/judge/drift.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/judge/noise_model.h"

namespace nightjar {
namespace {

// Fewer nights cannot tell a slope from a step or two.
constexpr size_t kShortestDrift = 12;
// Each span that is tried has this share of the nights of the one before.
constexpr double kSpanShrinks = 5.0 / 6;
// Fitting a line biases the residuals' lag-1 autocorrelation downwards by about this, over the number of nights.
constexpr double kAutocorrelationBias = 4;
// At 1 no number of nights would count for anything.
constexpr double kMostAutocorrelation = 0.95;

// A least-squares line through costs.
struct Trend {
  double mean = 0;
  double rise = 0;     // From the first night to the last.
  double squares = 0;  // Of what the line leaves.
  double score = 0;    // The slope in standard errors.
};

double MeanCost(std::span<const double> costs) {
  return std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(costs.size());
}

Trend FitTrend(std::span<const double> costs, const LearnedRules& rules) {
  const auto count = static_cast<double>(costs.size());
  const auto offset = [&](size_t night) { return static_cast<double>(night) - (count - 1) / 2; };
  // The sum of the squared offsets.
  const double spread = count * (count * count - 1) / 12;
  double slope = 0;
  for (size_t i = 0; i < costs.size(); ++i) slope += offset(i) * costs[i] / spread;
  Trend trend{.mean = MeanCost(costs), .rise = slope * (count - 1)};
  double products = 0;
  double previous = 0;
  for (size_t i = 0; i < costs.size(); ++i) {
    const double residual = costs[i] - trend.mean - slope * offset(i);
    trend.squares += residual * residual;
    products += residual * previous;
    previous = residual;
  }
  // Corrects for lag-1 autocorrelation, as a series that wanders makes slopes by itself.
  const double measured = products > 0 ? products / trend.squares : 0;
  const double autocorrelation = std::min(measured + kAutocorrelationBias / count, kMostAutocorrelation);
  const double noise = std::max(rules.noise_floor_pct / 100, std::sqrt(trend.squares / (count - 2)));
  trend.score = slope * std::sqrt(spread * (1 - autocorrelation) / (1 + autocorrelation)) / noise;
  return trend;
}

// The squares that flat levels leave, with up to `steps` steps between them, each put where it explains most.
double SquaresLeftBySteps(std::span<const double> costs, int steps) {
  const size_t split = steps > 0 ? FindSplit(costs, 1, 0) : 0;
  if (split == 0) {
    const double mean = MeanCost(costs);
    return std::accumulate(costs.begin(), costs.end(), 0.0,
                           [&](double sum, double cost) { return sum + (cost - mean) * (cost - mean); });
  }
  const auto before = costs.first(split);
  const auto after = costs.subspan(split);
  return std::min(SquaresLeftBySteps(before, steps - 1) + SquaresLeftBySteps(after, 0),
                  SquaresLeftBySteps(before, 0) + SquaresLeftBySteps(after, steps - 1));
}

// The line must beat one step clearly, and not lose clearly to two.
bool StepsExplain(std::span<const double> costs, const Trend& trend, const LearnedRules& rules) {
  const double variance = trend.squares / static_cast<double>(costs.size() - 2);
  const double clearly = rules.split_threshold * rules.split_threshold * variance;
  return SquaresLeftBySteps(costs, 1) < trend.squares + clearly ||
         SquaresLeftBySteps(costs, 2) < trend.squares - clearly;
}

}  // namespace

std::optional<Drift> FindDrift(std::span<const double> values, Direction better, const LearnedRules& rules) {
  const auto recent = values.last(std::min<size_t>(values.size(), rules.drift_nights));
  if (recent.size() < kShortestDrift || better == Direction::kUnknown || recent.back() <= 0) return std::nullopt;
  const std::vector<double> costs = Costs(recent, better, recent.back());
  const std::vector<double> calm = WithoutSpikes(costs, rules.outlier_cap * CoreNoise(costs, rules));

  std::optional<Drift> drift;
  double best_score = rules.drift_threshold;
  for (size_t nights = calm.size(); nights >= kShortestDrift; nights = static_cast<size_t>(nights * kSpanShrinks)) {
    const auto tail = std::span(calm).last(nights);
    const Trend trend = FitTrend(tail, rules);
    if (trend.score <= best_score || trend.rise < CostOfPct(rules.min_change_pct, better)) continue;
    if (StepsExplain(tail, trend, rules)) continue;
    best_score = trend.score;
    const double from = ValueOfCost(trend.mean - trend.rise / 2, better);
    const double to = ValueOfCost(trend.mean + trend.rise / 2, better);
    drift = {from, to, 100 * (to / from - 1), values.size() - nights, values.size() - 1};
  }
  return drift;
}

}  // namespace nightjar
