#pragma once

#include "base/typed_int.h"

// Three kinds of number that are easily confused, so each is a type of its own.

namespace nightjar {

// A commit's distance from the root of a branch's first-parent line. It is the only order of commits that counts.
struct PlaceTag {
  static constexpr bool kIsPosition = true;
};
using Place = TypedInt<PlaceTag>;

// How many nightlies of a branch come before one. It also names the gap that ends at that nightly.
struct NightlyIndexTag {
  static constexpr bool kIsPosition = true;
};
using NightlyIndex = TypedInt<NightlyIndexTag>;

struct PrNumberTag {
  static constexpr bool kIsPosition = false;
};
using PrNumber = TypedInt<PrNumberTag>;

}  // namespace nightjar
