#include "analysis/judge/levelled_series.h"

#include <algorithm>

#include "analysis/judge/machine_offsets.h"

namespace nightjar {
namespace {

// The least change that counts is at least this many times the noise floor.
constexpr double kLeastChangeInFloors = 10;
constexpr double kLeastFloorPct = 1e-9;

}  // namespace

LevelledSeries::LevelledSeries(const SeriesStep& step, const LearnedRules& suite_rules)
    : rules(suite_rules), scale(step), history(ReadCosts(step, scale)), nights_on_machine(history.post) {
  rules.noise_floor_pct =
      std::max(std::min(rules.noise_floor_pct, step.min_change_pct / kLeastChangeInFloors), kLeastFloorPct);
  std::vector<Reading> reruns;
  for (size_t run = 1; run < step.pre_runs.size(); ++run) {
    reruns.push_back({step.pre_runs[run].machine, scale.CostOf(step.pre_runs[run].value)});
  }
  const MachineOffsets offsets(history, reruns);
  offsets.RemoveFrom(history);
  for (const Reading& rerun : reruns) pre_reruns.push_back(rerun.value - offsets.Of(rerun.machine));
  for (const MachineKey machine : history.machines) on_new_machine.push_back(!offsets.Knows(machine));
  if (history.post < history.machines.size()) nights_on_machine = offsets.NightsOn(history.machines[history.post]);
}

bool LevelledSeries::RepeatsExactly() const {
  // Post counts, so that a series' second night has something to go by.
  const size_t changes = std::min(history.post, history.costs.size() - 1);
  size_t repeats = 0;
  for (size_t i = 0; i < changes; ++i) repeats += history.costs[i] == history.costs[i + 1] ? 1 : 0;
  return 2 * repeats > changes;
}

}  // namespace nightjar
