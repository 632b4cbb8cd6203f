#pragma once

#include "analysis/judge/judge.h"

namespace nightjar {

// Sets the status of a learned series' row from the findings of its post.
void ApplyFindings(const NightFindings& night, const AlarmBar& bar, Row& row);

// How much of a flagged row's step may be left when it counts as gone: what its band or its noise would not notice.
double ToleratedRestPct(const Row& row, const SeriesInfo& series);

// True if, at a later nightly and on whatever machine, no more than that is left of a step that this judge flagged, and
// under half of it. Empty for any other row, and where values are not positive.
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
