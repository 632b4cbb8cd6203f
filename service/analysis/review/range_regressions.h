#pragma once

#include "analysis/review/range.h"

namespace nightjar {

// Those for which something that may have caused them landed between the two bounds, newest first, as they stand now.
std::vector<Regression> RegressionsIn(Assessor& assessor, const RangeBound& from, const RangeBound& to);

// Sets a range's `regressions` and `inherited` as they stand at its end, and notes the rows of method B that people
// have accepted. Its nightlies, PRs and rows must be set.
void FindRangeRegressions(Assessor& assessor, RangeReport& report);

}  // namespace nightjar
