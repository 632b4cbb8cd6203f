#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regress/regression.h"

namespace nightjar {

// The measurement that would best narrow a joint regression down.
struct NextProbe {
  Place place;
  std::vector<std::string> scenarios;  // Those that regressed in the window, worst first.
  int suspects = 0;                    // PRs and other commits that can be measured apart.
  int most_runs = 0;                   // Until one suspect is left, this one included. Noise may add repeats.
  Place pre;
  Place post;
  int runs_so_far = 0;  // Above zero if the commit is to be measured again, as its runs may have been noise.
};

// For the worst of the `flagged` rows whose regression is open, has more than one suspect, and has no culprit named by
// a person or a revert. A PR that only a branch run speaks for or against stays in the search, as that run may mislead.
// PRs' own runs and the paths that they touch tilt the choice, at a cost of one run at most if they mislead.
// Once there are probes, noisy_search.h says which to trust, and may lead to a neighbouring gap.
std::optional<NextProbe> SuggestProbe(const Snapshot& snapshot, const std::vector<Row>& flagged,
                                      const Regressions& regressions);

}  // namespace nightjar
