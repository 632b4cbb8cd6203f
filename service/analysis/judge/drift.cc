#include "analysis/judge/drift.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "analysis/judge/cost_history.h"
#include "analysis/judge/noise_model.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// Fewer nights cannot tell a slope from a step or two.
constexpr size_t kShortestDrift = 12;
// A shorter level at the foot or the top of a staircase may be noise.
constexpr size_t kShortestStair = 4;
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

// Where a series went between two of its nights, in costs.
struct Climb {
  double from = 0;
  double to = 0;
  size_t nights = 0;  // The latest.
};

std::optional<Climb> FindSlope(std::span<const double> calm, double least, const LearnedRules& rules) {
  std::optional<Climb> climb;
  double best_score = rules.drift_threshold;
  for (size_t nights = calm.size(); nights >= kShortestDrift; nights = static_cast<size_t>(nights * kSpanShrinks)) {
    const auto tail = calm.last(nights);
    const Trend trend = FitTrend(tail, rules);
    if (trend.score <= best_score || trend.rise < least || StepsExplain(tail, trend, rules)) continue;
    best_score = trend.score;
    climb = {trend.mean - trend.rise / 2, trend.mean + trend.rise / 2, nights};
  }
  return climb;
}

// Steps that are each too small to count, since the last that was not, and that add up to one that does. They lie
// within the last `asked` nights; the earlier ones only help to know the first level.
std::optional<Climb> FindStaircase(std::span<const double> costs, size_t asked, double least,
                                   const LearnedRules& rules) {
  // Old levels count here, even if the noise has changed since.
  LearnedRules whole = rules;
  whole.min_noise_nights = static_cast<int>(costs.size());
  NoiseModel model = FitNoise(costs, whole);
  const std::vector<size_t>& starts = model.level_starts;
  const auto nights_of = [&](size_t level) {
    return costs.subspan(starts[level], (level + 1 < starts.size() ? starts[level + 1] : costs.size()) - starts[level]);
  };
  const auto height = [&](size_t level) { return Median({nights_of(level).begin(), nights_of(level).end()}); };
  const size_t top = starts.size() - 1;
  size_t foot = top;
  for (size_t level = top; level > 0 && costs.size() - starts[level] < asked; --level) {
    if (std::abs(height(level) - height(level - 1)) >= least) break;
    if (height(level - 1) < height(foot) && nights_of(level - 1).size() >= kShortestStair) foot = level - 1;
  }
  const double rise = height(top) - height(foot);
  if (rise < least || nights_of(top).size() < kShortestStair) return std::nullopt;
  model.baseline_nights = nights_of(foot).size();
  if (ShiftScore(model, rise, nights_of(top).size(), rules) <= rules.drift_threshold) return std::nullopt;
  return Climb{height(foot), height(top), std::min(asked, costs.size() - starts[foot])};
}

}  // namespace

std::optional<Drift> FindDrift(std::span<const double> values, size_t first, Direction better,
                               const LearnedRules& rules) {
  const auto recent = values.last(std::min<size_t>(values.size(), rules.drift_nights));
  const size_t asked = std::min(recent.size(), values.size() - first);
  if (recent.size() < kShortestDrift || better == Direction::kUnknown || recent.back() <= 0) return std::nullopt;
  const CostScale scale(better, recent.back());
  const std::vector<double> costs = scale.CostsOf(recent);
  const double least = scale.RiseOf(rules.min_change_pct, 0, recent.back());
  const auto own = std::span(costs).last(asked);
  auto climb = FindSlope(WithoutSpikes(own, rules.outlier_cap * CoreNoise(own, rules)), least, rules);
  if (!climb) climb = FindStaircase(costs, asked, least, rules);
  if (!climb) return std::nullopt;
  const double from = scale.ValueOf(climb->from);
  const double to = scale.ValueOf(climb->to);
  return Drift{from, to, 100 * (to / from - 1), values.size() - climb->nights, values.size() - 1};
}

}  // namespace nightjar
