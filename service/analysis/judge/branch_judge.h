#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/history/reduction.h"
#include "analysis/judge/suite_record.h"
#include "analysis/judge/timer_ticks.h"

namespace nightjar {

// What one series of a PR's run is held against.
struct BaselineValue {
  std::optional<double> value;  // Empty if there is too little to compare with.
  int runs = 0;                 // Behind it.
  double scatter = 0;           // The standard deviation of those runs. Zero if they are too few to tell.
};

// What the learned judge needs to know of a PR's run and its baseline.
struct BranchComparison {
  const PrRun* run = nullptr;
  std::function<BaselineValue(SeriesId)> baseline_of;
  Place noise_before;            // The nightlies before this place give the series' noise and the suite's record.
  bool same_machine = false;     // One job measured both sides.
  bool against_nightly = false;  // The baseline is the last of those nightlies.
};

// The learned judge for a PR's own run. That is one look at a step, with no later nights to confirm it.
//
// The rise must stand out from the series' noise in the nightlies, by Student's t, and from the scatter of the pool,
// whose machines may be wilder. It is a regression if it is also stronger than the first looks that faded on the
// suite's record, or if a second run repeats it. One thread at a time.
class BranchJudge {
 public:
  BranchJudge(const Snapshot& snapshot, BranchComparison comparison);

  // A quick test. If it is true, the row is clean.
  bool IsPlainlyClean(SeriesId id, const BaselineValue& baseline, double value) const;

  // Sets the status of a compared row of a learned series, which comes with the status that its band gives it.
  void Weigh(SuiteRecord& record, const BaselineValue& baseline, Row& row);

  // Whether the run shows a step that the nightlies flag. That series was picked beforehand, so less evidence will do.
  // It is no-data where noise leaves the question open.
  Status Echo(const Row& nightly_row, const BaselineValue& baseline, const Row& own_row);

 private:
  class Gauge;

  // The value that is tested, and from how many runs: of several, more than half are at least as bad.
  std::pair<double, size_t> CautiousValue(const Row& row);
  void WeighRise(SuiteRecord& record, const Gauge& gauge, Row& row);
  // The median rise of the series that ran with this one, as far as a machine may be the cause.
  double MachineRise(const SeriesInfo& series);
  bool IsOneTick(const Gauge& gauge, const Row& row);

  const Snapshot& snapshot_;
  const LearnedRules& rules_;
  const BranchComparison comparison_;
  const Thresholds thresholds_;

  // Worked out when first needed, which for most runs is never.
  std::optional<std::map<SeriesId, std::vector<Reading>>> readings_;
  std::map<std::pair<std::string, int>, double> machine_rises_;  // By testbed and kind.
  std::optional<TimerTicks> ticks_;
};

}  // namespace nightjar
