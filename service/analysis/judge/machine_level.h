#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/learned_rules.h"
#include "model/numbers.h"

namespace nightjar {

// The nightlies of one series that the judge reads, as costs (see noise_model.h).
struct CostHistory {
  std::vector<double> costs;
  std::vector<Place> places;
  size_t post = 0;

  std::span<const double> Before() const { return std::span(costs).first(post); }
  std::span<const double> FromPost() const { return std::span(costs).subspan(post); }
};

// How slow the whole suite was at each nightly: the median, over its series, of the cost above their own usual.
class MachineLevels {
 public:
  MachineLevels(std::span<const CostHistory> suite, const LearnedRules& rules);

  // The suite's level at the places of `series`; zero where too few series ran to tell.
  CostHistory During(const CostHistory& series) const;

 private:
  std::unordered_map<int, double> levels_;  // By the value of a place.
};

// How far `series` moved before post for each unit that `machine` moved. Empty if it did not follow the machine.
std::optional<double> MachineSensitivity(const CostHistory& series, const CostHistory& machine,
                                         const LearnedRules& rules);

}  // namespace nightjar
