#include "analysis/judge/machine_offsets.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/statistics.h"

namespace nightjar {
namespace {

constexpr size_t kNeighbours = 3;
constexpr size_t kShortVisit = 3;  // In nights.

// The median cost of the few nights of `usual` that lie nearest to `night`. Near nights ran nearly the same code.
double UsualCostNear(std::span<const double> costs, const std::vector<size_t>& usual, size_t night) {
  auto first = std::ranges::lower_bound(usual, night);
  auto end = first;
  std::vector<double> near;
  while (near.size() < std::min(kNeighbours, usual.size())) {
    const bool earlier = end == usual.end() || (first != usual.begin() && night - *(first - 1) <= *end - night);
    near.push_back(costs[earlier ? *--first : *end++]);
  }
  return MedianInPlace(near);
}

}  // namespace

MachineOffsets::MachineOffsets(const CostHistory& history, std::span<const Reading> pre_runs) {
  if (history.machines.empty()) return;
  std::map<MachineKey, std::vector<size_t>> nights_on;
  for (size_t night = 0; night < history.post; ++night) nights_on[history.machines[night]].push_back(night);
  const std::vector<size_t>& usual = nights_on.at(history.UsualMachine());
  // A short visit to another machine that ends at post may hold a step. As part of that machine's offset, the step
  // would vanish from its own window and turn up in this one.
  const size_t pre = history.post - 1;
  const MachineKey visited = history.machines[pre];
  if (std::vector<size_t>& nights = nights_on.at(visited);
      &nights != &usual && history.post < history.machines.size() && history.machines[history.post] != visited) {
    size_t stay = 0;
    while (history.machines[pre - stay] == visited && stay < pre) ++stay;
    if (stay <= kShortVisit) nights.resize(nights.size() - stay);
    if (nights.empty()) nights_on.erase(visited);
  }
  for (const auto& [machine, nights] : nights_on) {
    Known& known = known_[machine] = {.nights = nights.size()};
    if (&nights == &usual) continue;
    std::vector<double> excesses;
    excesses.reserve(nights.size());
    for (const size_t night : nights) {
      excesses.push_back(history.costs[night] - UsualCostNear(history.costs, usual, night));
    }
    known.offset = MedianInPlace(excesses);
  }
  // One commit on two machines shows their difference alone.
  const double pre_cost = history.costs[pre] - Of(history.machines[pre]);
  for (const Reading& run : pre_runs) {
    if (!Knows(run.machine)) known_[run.machine] = {run.value - pre_cost, 1};
  }
  // Where results only begin to name their machine, it is most likely the one that they always ran on.
  if (nights_on.size() == 1 && nights_on.contains(kUnknownMachine) && history.post < history.costs.size()) {
    known_.try_emplace(history.machines[history.post], known_.at(kUnknownMachine));
  }
}

double MachineOffsets::Of(MachineKey machine) const {
  const auto found = known_.find(machine);
  return found == known_.end() ? 0 : found->second.offset;
}

size_t MachineOffsets::NightsOn(MachineKey machine) const {
  const auto found = known_.find(machine);
  return found == known_.end() ? std::numeric_limits<size_t>::max() : found->second.nights;
}

void MachineOffsets::RemoveFrom(CostHistory& history) const {
  for (size_t night = 0; night < history.machines.size(); ++night) history.costs[night] -= Of(history.machines[night]);
}

}  // namespace nightjar
