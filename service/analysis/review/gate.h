#pragma once

#include "analysis/review/range.h"

namespace nightjar {

// Sets the gate, its reasons and the worst level from the rest of the report.
void DecideGate(RangeReport& report);

}  // namespace nightjar
