#include "analysis/judge/noise_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/distributions.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// One night apart from the rest is an outlier; two are a level.
constexpr size_t kShortestLevel = 2;

// Ordinary nights lie within this many standard deviations, and count in full against any shift.
constexpr double kOrdinaryDeviations = 3;

double NoiseFloor(const LearnedRules& rules) { return rules.noise_floor_pct / 100; }

// Finds the last change of variance, as a change point in the sizes of the nightly changes.
// Logarithms make a doubling of the noise a step of one size. They are bounded at both ends, so that neither a tie
// nor a lone spike looks like such a step.
std::span<const double> SinceNoiseChanged(std::span<const double> costs, const LearnedRules& rules) {
  constexpr double kBoundInDeviations = 5;
  while (std::cmp_greater(costs.size(), 2 * rules.min_noise_nights)) {
    const double core = CoreNoise(costs, rules);
    std::vector<double> sizes = NightlyChanges(costs);
    for (double& size : sizes) {
      size = std::log(std::min(size, core * kBoundInDeviations) + core / kBoundInDeviations + NoiseFloor(rules));
    }
    const size_t split = FindSplit(sizes, rules.min_noise_nights, rules.split_threshold);
    if (split == 0) break;
    costs = costs.subspan(split);
  }
  return costs;
}

// Binary segmentation: splits at each step, and leaves the last level as the baseline. A level is a winsorised mean.
void AddLevels(std::span<const double> costs, std::span<const double> calm, const LearnedRules& rules,
               NoiseModel& model) {
  if (const size_t split = FindSplit(calm, kShortestLevel, rules.split_threshold * model.core)) {
    AddLevels(costs.first(split), calm.first(split), rules, model);
    AddLevels(costs.subspan(split), calm.subspan(split), rules, model);
    return;
  }
  const auto nights = static_cast<double>(costs.size());
  const double median = Median({calm.begin(), calm.end()});
  const double reach = rules.outlier_cap * model.core;
  model.baseline = median;
  for (const double cost : costs) model.baseline += std::clamp(cost - median, -reach, reach) / nights;
  model.baseline_nights = costs.size();
  model.level_starts.push_back(model.residuals.size());
  // Bessel's correction: a level lies nearer to the nights that it was fitted to than to a new one.
  const double widen = std::sqrt(nights / std::max(nights - 1, 1.0));
  for (const double cost : costs) model.residuals.push_back((cost - model.baseline) * widen);
}

}  // namespace

std::vector<double> NightlyChanges(std::span<const double> costs) {
  std::vector<double> changes(costs.size() - 1);
  for (size_t i = 0; i < changes.size(); ++i) changes[i] = std::abs(costs[i + 1] - costs[i]);
  return changes;
}

double CoreNoise(std::span<const double> costs, const LearnedRules& rules) {
  if (costs.size() < 2) return NoiseFloor(rules);
  std::vector<double> changes = NightlyChanges(costs);
  // The mean square successive difference (von Neumann), winsorised at a multiple of the upper quartile.
  constexpr double kUpperQuartile = 0.75;
  const double cap = rules.outlier_cap * QuantileInPlace(changes, kUpperQuartile);
  double squares = 0;
  for (const double change : changes) squares += std::min(change, cap) * std::min(change, cap);
  // A change holds the noise of two nights.
  return std::max(NoiseFloor(rules), std::sqrt(squares / static_cast<double>(2 * changes.size())));
}

std::vector<double> WithoutSpikes(std::span<const double> costs, double reach) {
  std::vector<double> calm(costs.begin(), costs.end());
  for (size_t i = 0; costs.size() > 2 && i < costs.size(); ++i) {
    const size_t middle = std::clamp<size_t>(i, 1, costs.size() - 2);
    const auto [low, high] = std::minmax(costs[middle - 1], costs[middle + 1]);
    const double median = std::clamp(costs[middle], low, high);
    calm[i] = std::clamp(costs[i], median - reach, median + reach);
  }
  return calm;
}

size_t FindSplit(std::span<const double> values, size_t shortest, double limit) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  // The CUSUM statistic for one change of mean, squared.
  double best = limit * limit;
  double excess = 0;
  size_t split = 0;
  for (size_t at = 1; at + shortest <= values.size(); ++at) {
    excess += values[at - 1] - mean;
    const double score = excess * excess * count / static_cast<double>(at * (values.size() - at));
    if (at >= shortest && score > best) {
      best = score;
      split = at;
    }
  }
  return split;
}

NoiseModel FitNoise(std::span<const double> costs, const LearnedRules& rules, double lent) {
  const size_t lacking = rules.min_history - std::min<size_t>(costs.size(), rules.min_history);
  costs = SinceNoiseChanged(costs, rules);
  NoiseModel model{.core = CoreNoise(costs, rules), .lent = lent, .lent_nights = lacking};
  const double lent_share = static_cast<double>(lacking) / (rules.min_history - 1);
  model.core = std::sqrt(std::lerp(model.core * model.core, lent * lent, lent_share));
  model.residuals.reserve(costs.size());
  AddLevels(costs, WithoutSpikes(costs, rules.outlier_cap * model.core), rules, model);
  return model;
}

double ShiftScore(const NoiseModel& model, double shift, size_t nights, const LearnedRules& rules, double spread) {
  double squares = static_cast<double>(model.lent_nights) * model.lent * model.lent;
  const double cap = std::max(shift, kOrdinaryDeviations * model.core);
  double products = 0;
  double previous = 0;
  for (const double residual : model.residuals) {
    const double capped = std::clamp(residual, -cap, cap);
    squares += capped * capped;
    products += capped * previous;
    previous = capped;
  }
  const auto count = static_cast<double>(model.residuals.size() + model.lent_nights);
  const double noise = std::max(NoiseFloor(rules), std::sqrt(squares / count));
  // Corrects for lag-1 autocorrelation: where one night resembles the last, the mean of several is less certain.
  const double autocorrelation = products > 0 ? products / squares : 0;
  const double variance =
      std::lerp(1 / static_cast<double>(nights), 1.0, autocorrelation) + 1 / static_cast<double>(model.baseline_nights);
  // As in Welch's test, nights that scatter more than the earlier ones bring their own variance.
  const double wilder = std::max(spread * spread - noise * noise, 0.0) / static_cast<double>(nights);
  return NormalScoreOfStudent(shift / std::sqrt(noise * noise * variance + wilder),
                              count - static_cast<double>(model.level_starts.size()));
}

}  // namespace nightjar
