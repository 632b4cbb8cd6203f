#pragma once

#include <map>

#include "analysis/judge/cost_history.h"

namespace nightjar {

// How much more one series costs on each machine that it has run on than on its commonest.
class MachineOffsets {
 public:
  // Learns from the nights before post, and from reruns of pre. `pre_runs` holds costs, not values.
  MachineOffsets(const CostHistory& history, std::span<const Reading> pre_runs);

  // False for a runner that the series has not met. Results that name no machine are taken to be from the usual one.
  bool Knows(MachineKey machine) const { return machine == kUnknownMachine || known_.contains(machine); }
  // Zero for a machine that it does not know.
  double Of(MachineKey machine) const;
  // How many nights that rests on.
  size_t NightsOn(MachineKey machine) const;

  void RemoveFrom(CostHistory& history) const;

 private:
  struct Known {
    double offset = 0;
    size_t nights = 0;
  };

  std::map<MachineKey, Known> known_;
};

}  // namespace nightjar
