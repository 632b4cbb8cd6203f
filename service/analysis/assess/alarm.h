#pragma once

#include "analysis/assess/assessment.h"

namespace nightjar {

// Whether the PR's author should act. Sets `alarm`, `cleared` and what is known of a revert, and puts the regression
// that matters most to that author first. The verdict and the acknowledgement must be set.
void DecideAlarm(const Snapshot& snapshot, const GapReader& read_gap, Assessment& assessment);

}  // namespace nightjar
