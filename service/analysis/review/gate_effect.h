#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/review/decisions.h"

namespace nightjar {

// Where the gate stands after a command, as far as that command and its thread are concerned. An open regression
// blocks every range that holds it, so no range has to be named.
struct GateEffect {
  std::vector<LocatedRegression> regressions;  // Those that the command was about.
  size_t gone = 0;                             // So many more of them have been withdrawn.
  std::vector<LocatedRegression> others;       // The PR's other open regressions.
  bool pull_fails = false;                     // It has a failure counter.
  bool pull_waits = false;                     // It is not final, or is incomplete or unmapped and not acknowledged.
};

// For a command on a merged PR, `pr` is that one and the first of `branches` gives its verdict.
GateEffect FindGateEffect(std::span<const BranchView> branches, const CommandReceipt& receipt,
                          std::optional<PrNumber> pr);

}  // namespace nightjar
