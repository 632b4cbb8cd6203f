#pragma once

#include <optional>

#include "analysis/judge/alarm_bar.h"

namespace nightjar {

// What becomes of a finding, with the looks at hand.
struct Decision {
  Status status = Status::kClean;
  std::optional<Confirmation> confirmation;  // Empty if nothing of it is left to tell.
  std::optional<Wait> wait;                  // For a watch that later runs will settle.
};

// A finding is a regression from the first look that is significant and clears the bar, for as long as that rise
// stands. The last look needs no bar: what has lasted until then has not faded.
Decision Decide(const Finding& finding, const Thresholds& thresholds, const AlarmBar& bar);

}  // namespace nightjar
