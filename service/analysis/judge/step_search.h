#pragma once

#include <span>
#include <vector>

#include "analysis/judge/findings.h"

namespace nightjar {

// Looks at each series' step at one nightly.
// Each of `suites` holds the steps of series that ran together, in an order that does not depend on how facts arrived.
NightFindings FindSteps(std::span<const std::vector<SeriesStep>> suites, const LearnedRules& rules);

}  // namespace nightjar
