#pragma once

#include "analysis/assess/range.h"

namespace nightjar {

// Sets a range's `regressions` and `inherited` as they stand at its end, and notes the rows of method B that people
// have accepted. Its nightlies, PRs and rows must be set.
void FindRangeRegressions(Assessor& assessor, RangeReport& report);

}  // namespace nightjar
