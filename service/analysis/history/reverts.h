#pragma once

#include <optional>

#include "model/numbers.h"

namespace nightjar {

// What undid a change on this branch.
struct Revert {
  Place place;
  std::optional<PrNumber> by;  // Empty for a direct push.

  friend bool operator==(const Revert&, const Revert&) = default;
};

}  // namespace nightjar
