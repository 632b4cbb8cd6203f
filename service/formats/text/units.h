#pragma once

#include <string>
#include <string_view>

#include "model/results.h"

namespace nightjar {

// How to bring a value to the one unit that its dimension is stored in.
struct Unit {
  std::string base;  // Such as "ns", "B" or "req/s". A unit that is not known is its own base.
  double factor = 1;
  Direction direction = Direction::kUnknown;
};

// docs/formats.md lists the spellings.
Unit ParseUnit(std::string_view text);

// The unit's direction, unless the metric's name speaks against it, as "error_rate" does against req/s.
Direction ImpliedDirection(std::string_view metric, const Unit& unit);

// True if a benchmark's unit shows that the direction claimed for its whole suite cannot be its own.
bool SpeaksAgainst(std::string_view benchmark, const Unit& unit, Direction claimed);

}  // namespace nightjar
