#pragma once

#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "formats/rules/rules_reader.h"

namespace nightjar {

inline const LearnedRules& GenericLearnedRules() {
  static const LearnedRules rules = ReadRules("generic").learned;
  return rules;
}

// Seeded noise for simulated benchmark histories.
class SimulatedNoise {
 public:
  explicit SimulatedNoise(unsigned seed) : random_(seed) {}

  // A factor near 1, with a standard deviation of `pct` percent.
  double Factor(double pct) { return std::exp(std::normal_distribution()(random_) * (pct / 100)); }
  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }

  // One value near each of `levels`.
  std::vector<double> Around(std::vector<double> levels, double pct) {
    for (double& level : levels) level *= Factor(pct);
    return levels;
  }

 private:
  std::mt19937 random_;
};

// So many nights at each level in turn.
inline std::vector<double> LevelsOf(std::initializer_list<std::pair<int, double>> stretches) {
  std::vector<double> levels;
  for (const auto& [nights, level] : stretches) levels.insert(levels.end(), nights, level);
  return levels;
}

}  // namespace nightjar
