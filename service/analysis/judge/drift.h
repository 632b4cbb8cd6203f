#pragma once

#include <optional>
#include <span>

#include "model/learned_rules.h"
#include "model/results.h"

namespace nightjar {

// A slow worsening: the fitted levels at `first` and `last`, which index the values given.
struct Drift {
  double from = 0;
  double to = 0;
  double change_pct = 0;
  size_t first = 0;
  size_t last = 0;
};

// Looks at the most recent of `values` (oldest first), from index `first` on, for a worsening well beyond the noise
// that no single step explains: a least-squares slope, or a staircase of steps that are each under the least change
// that counts.
std::optional<Drift> FindDrift(std::span<const double> values, size_t first, Direction better,
                               const LearnedRules& rules);

}  // namespace nightjar
