#pragma once

#include <span>
#include <vector>

#include "model/numbers.h"

namespace nightjar {

// At most `count` of `numbers`, in their order. Those in `foremost` are chosen first, in its order.
std::vector<PrNumber> Shortlist(std::span<const PrNumber> numbers, size_t count, std::span<const PrNumber> foremost);

}  // namespace nightjar
