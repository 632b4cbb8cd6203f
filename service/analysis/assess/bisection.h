#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/compare/adjacent.h"

namespace nightjar {

// The measurement that would best narrow a joint regression down.
struct NextProbe {
  Place place;
  std::vector<std::string> scenarios;  // Those that regressed in the window, worst first.
  int suspects = 0;                    // PRs and other commits that can be measured apart.
  int most_runs = 0;                   // Until one suspect is left, this one included.
  Place pre;
  Place post;
};

// For the worst regression of `adjacent` that has more than one suspect, and is neither recovered nor acknowledged.
// PRs' own runs and the paths that they touch tilt the choice, at a cost of one run at most if they mislead.
std::optional<NextProbe> SuggestProbe(const Snapshot& snapshot, const Adjacent& adjacent);

}  // namespace nightjar
