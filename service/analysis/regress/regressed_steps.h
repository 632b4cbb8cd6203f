#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "analysis/compare/adjacent.h"
#include "analysis/regress/regression.h"

namespace nightjar {

// Method A's summary of a gap.
using GapReader = std::function<std::shared_ptr<const Adjacent>(NightlyIndex gap)>;

// Groups the regressed rows around `gap` into steps, and names them. A step comes out the same from any of its gaps,
// and has only its ids, its window and `all_rows`.
std::vector<Regression> FindStepsAround(const Snapshot& snapshot, const GapReader& read_gap, NightlyIndex gap);

// True for one scenario and metric in two kinds, or on two testbeds, and for a series and itself.
bool AreTwins(const Rules& rules, const Series& a, const Series& b);

// Where the windows of a step's rows begin, and where they end.
std::pair<Place, Place> WidestWindow(const Regression& step);

}  // namespace nightjar
