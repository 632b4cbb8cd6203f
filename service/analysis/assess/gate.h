#pragma once

#include "analysis/assess/range.h"

namespace nightjar {

// Sets the gate and its reasons from the rest of the report. The reasons to block come first.
void DecideGate(const Project& project, RangeReport& report);

}  // namespace nightjar
