#pragma once

#include "analysis/assess/assessment.h"

// Which form a PR's comment, and its line in a table, take.

namespace nightjar {

// A regression asks nothing of this PR's author, so two lines say why and the rest is folded.
inline bool IsCalm(const Assessment& assessment) {
  if (assessment.verdict != Verdict::kRegression || assessment.alarm) return false;
  const NextStep step = assessment.next_step;
  return step == NextStep::kCleared || step == NextStep::kOneOfMany || step == NextStep::kDismissed ||
         step == NextStep::kRecovered || step == NextStep::kAcknowledged;
}

// It is alarmed for a regression of the nightlies that other changes landed with.
inline bool IsAmongSuspects(const Assessment& assessment) {
  const Regression* regression = assessment.LeadingRegression();
  return assessment.verdict == Verdict::kRegression && assessment.alarm && regression != nullptr &&
         !regression->own_run && assessment.sharers.Changes() > 0;
}

}  // namespace nightjar
