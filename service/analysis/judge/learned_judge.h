#pragma once

#include "analysis/judge/judge.h"

namespace nightjar {

// Sets the status of a learned series' row from the findings of its post.
void ApplyFindings(const NightFindings& night, const AlarmBar& bar, Row& row);

// True if the series of a row that this judge flagged is halfway back at a later nightly, on whatever machine. Empty
// for any other row, and where values are not positive.
std::optional<bool> HasFallenBack(const Snapshot& snapshot, const Row& row, Place place);

// Holds each step against the noise of its own series, and against the suite's record of findings that faded.
class LearnedJudge : public Judge {
 public:
  explicit LearnedJudge(const LearnedRules& rules) : reach_(LearnedReach(rules)) {}

  Reach reach() const override { return reach_; }
  void Weigh(SuiteRecord& record, std::span<Row* const> rows) const override;
  void WeighEnds(const Snapshot& snapshot, std::span<Row* const> rows) const override;

 private:
  Reach reach_;
};

}  // namespace nightjar
