#pragma once

#include <optional>
#include <span>

#include "analysis/regress/regressed_steps.h"

namespace nightjar {

// The two points of a series between which it came back from a step.
struct Comeback {
  Place pre;
  Place post;
  std::optional<Place> reverted;  // The change of the step whose revert brought it back.
};

// Where the series of a flagged row came back, by the nightlies through place `last`. One good night between bad ones
// is no comeback. A later step is a regression of its own, and leaves this one ended.
std::optional<Comeback> FindComeback(const Snapshot& snapshot, const GapReader& read_gap, const Row& row, Place last);

// Who gets the credit, given the comeback of each of a regression's rows.
Recovery CreditRecovery(const Snapshot& snapshot, std::span<const Comeback> comebacks);

}  // namespace nightjar
