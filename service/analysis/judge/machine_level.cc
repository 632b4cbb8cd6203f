#include "analysis/judge/machine_level.h"

#include <algorithm>
#include <cmath>

#include "analysis/judge/noise_model.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// True if most nights repeat the last exactly. Counts of allocations or bytes repeat exactly on any machine, and would
// outvote the timings.
bool RepeatsExactly(const CostHistory& series) {
  return 2 * static_cast<size_t>(std::ranges::count(NightlyChanges(series.Before()), 0.0)) > series.post;
}

}  // namespace

MachineLevels::MachineLevels(std::span<const CostHistory> suite, const LearnedRules& rules) {
  std::vector<const CostHistory*> voters;
  for (const CostHistory& series : suite) voters.push_back(&series);
  const auto exact =
      std::partition(voters.begin(), voters.end(), [](const CostHistory* series) { return !RepeatsExactly(*series); });
  if (exact - voters.begin() >= rules.machine_min_series) voters.erase(exact, voters.end());

  std::unordered_map<int, std::vector<double>> votes;
  for (const CostHistory* series : voters) {
    const double usual = Median({series->Before().begin(), series->Before().end()});
    for (size_t i = 0; i < series->costs.size(); ++i) {
      votes[series->places[i].value()].push_back(series->costs[i] - usual);
    }
  }
  for (auto& [place, excesses] : votes) {
    if (std::ssize(excesses) >= rules.machine_min_series) levels_[place] = MedianInPlace(excesses);
  }
}

CostHistory MachineLevels::During(const CostHistory& series) const {
  CostHistory machine{.places = series.places, .post = series.post};
  machine.costs.reserve(series.places.size());
  for (const Place place : series.places) {
    const auto level = levels_.find(place.value());
    machine.costs.push_back(level == levels_.end() ? 0 : level->second);
  }
  return machine;
}

std::optional<double> MachineSensitivity(const CostHistory& series, const CostHistory& machine,
                                         const LearnedRules& rules) {
  const double core = CoreNoise(series.Before(), rules);
  double products = 0;
  double machine_squares = 0;
  double series_squares = 0;
  for (size_t i = 1; i < series.post; ++i) {
    const double common = machine.costs[i] - machine.costs[i - 1];
    // Winsorised, so that a step of the series' own does not drown what it shares with the suite.
    const double reach = rules.split_threshold * (core + std::abs(common));
    const double own = std::clamp(series.costs[i] - series.costs[i - 1], -reach, reach);
    products += common * own;
    machine_squares += common * common;
    series_squares += own * own;
  }
  // The correlation of their first differences decides, and the least-squares slope through the origin is the answer.
  if (products <= rules.machine_correlation * std::sqrt(machine_squares * series_squares)) return std::nullopt;
  return products / machine_squares;
}

}  // namespace nightjar
