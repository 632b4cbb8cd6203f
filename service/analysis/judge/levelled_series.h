#pragma once

#include <vector>

#include "analysis/judge/cost_history.h"
#include "model/learned_rules.h"

namespace nightjar {

// One series' costs around a step, with each known machine's offset taken out.
struct LevelledSeries {
  LevelledSeries(const SeriesStep& step, const LearnedRules& suite_rules);

  // True if most nights repeat the last exactly, as counts of allocations or bytes do on any machine.
  bool RepeatsExactly() const;
  bool FollowsMachines() const { return !scale.around_zero() && !RepeatsExactly(); }
  bool IsOnNewMachine(size_t index) const { return !on_new_machine.empty() && on_new_machine[index]; }

  LearnedRules rules;  // With a noise floor that lets the series' own least change stand out.
  CostScale scale;
  CostHistory history;
  std::vector<bool> on_new_machine;  // Empty, or one for each cost.
  size_t nights_on_machine;          // How well the machine of post is known.
  std::vector<double> pre_reruns;
};

}  // namespace nightjar
