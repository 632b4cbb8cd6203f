#pragma once

#include <span>
#include <vector>

#include "analysis/compare/caveats.h"

namespace nightjar {

// Pairs the scenarios that are missing in `rows` with those that first appear through place `last`, by the Dice
// coefficient of their names' bigrams and by their values. If any pair, adds LikelyRenames after the caveat that lists
// what is missing. Beyond one pass over the rows, the cost is bounded.
void SuggestRenames(const Snapshot& snapshot, std::span<const Row> rows, Place last, std::vector<Caveat>& caveats);

}  // namespace nightjar
