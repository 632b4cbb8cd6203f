#pragma once

#include <optional>
#include <span>

#include "model/learned_rules.h"

namespace nightjar {

// The X of "usually within X %": a high quantile of the night-to-night changes since the noise last changed, with
// steps and dead runs left out. Empty with fewer than `least_nights` positive values, and for a series that lives
// around zero.
std::optional<double> UsualNoisePct(std::span<const double> values, int least_nights, const LearnedRules& rules);

}  // namespace nightjar
