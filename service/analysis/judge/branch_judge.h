#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/history/reduction.h"
#include "analysis/judge/branch_gauge.h"
#include "analysis/judge/suite_record.h"
#include "analysis/judge/timer_ticks.h"

namespace nightjar {

// The learned judge for a PR's own run. That is one look at a step, with no later nights to confirm it.
//
// The rise must stand out from the series' noise in the nightlies, by Student's t, and from the scatter of the pool,
// whose machines may be wilder: as measured, or once the machine's part is taken out of all three. It is a regression
// if it is also stronger than the first looks that faded on the suite's record, or if a second run repeats it. One
// thread at a time.
class BranchJudge {
 public:
  BranchJudge(const Snapshot& snapshot, BranchComparison comparison);

  // A quick test. If it is true, the row is clean.
  bool IsPlainlyClean(const SeriesInfo& series, const BaselineValue& baseline, double value);

  // Sets the status of a compared row of a learned series, which comes with the status that its band gives it.
  void Weigh(SuiteRecord& record, const BaselineValue& baseline, Row& row);

  // Whether the run shows a step that the nightlies flag. That series was picked beforehand, so less evidence will do.
  // It is no-data where noise leaves the question open.
  Status Echo(const Row& nightly_row, const BaselineValue& baseline, const Row& own_row);

 private:
  // The value that is tested, and from how many runs: of several, more than half are at least as bad.
  std::pair<double, size_t> CautiousValue(const Row& row);
  void WeighRise(SuiteRecord& record, const BranchGauge& gauge, Row& row);
  // A PR inherits what its base has lost since the baseline was measured, so only the rest of its rise is judged.
  void AllowForBase(const BranchGauge& gauge, Row& row) const;
  BranchSuite& SuiteOf(const SeriesInfo& series);
  bool IsOneTick(const BranchGauge& gauge, const Row& row);

  const Snapshot& snapshot_;
  const LearnedRules& rules_;
  const BranchComparison comparison_;
  const Thresholds thresholds_;

  // Worked out when first needed, which for most runs is never.
  std::optional<std::map<SeriesId, std::vector<Reading>>> readings_;
  std::map<std::pair<std::string_view, int>, BranchSuite> suites_;  // By testbed and kind.
  std::optional<TimerTicks> ticks_;
};

}  // namespace nightjar
