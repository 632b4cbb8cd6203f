#pragma once

#include <string>
#include <vector>

#include "analysis/compare/adjacent.h"

namespace nightjar {

// A further run at each end of a window, to settle its findings without waiting for later nightlies. Both ends are
// measured, as pre may have been the lucky one, and so that a change of the environment shows on both sides.
struct WindowRerun {
  Place pre;
  Place post;
  std::vector<std::string> scenarios;  // Those in doubt, worst first.
};

// One for each window of `adjacent` that has an unconfirmed finding, worst first. Left out are findings that are
// acknowledged, that a known confound explains, that several nightlies have followed, or that a search has begun to
// measure; and a window that has had its rerun, whatever that showed.
std::vector<WindowRerun> SuggestReruns(const Snapshot& snapshot, const Adjacent& adjacent);

}  // namespace nightjar
