#pragma once

#include <map>
#include <memory>
#include <vector>

#include "analysis/history/nightly_memo.h"
#include "analysis/judge/alarm_bar.h"

namespace nightjar {

// How many points around a step the learned judge reads to find it.
Reach LearnedReach(const LearnedRules& rules);

// True for a series whose steps the learned judge decides. A metric banded in points lives near zero, where ratios say
// nothing.
bool IsLearned(const SeriesInfo& series);

// The steps of the learned series that end at the nightly at `place`, as FindSteps takes them.
std::vector<std::vector<SeriesStep>> StepsEndingAt(const Snapshot& snapshot, Place place, Reach reach);

// The learned judge's findings at each nightly of one snapshot, worked out when they are first asked for. Each reader
// makes its own, and they share their work through `memo`.
class SuiteRecord {
 public:
  SuiteRecord(const Snapshot& snapshot, NightlyMemo<NightFindings>& memo) : snapshot_(&snapshot), memo_(&memo) {}

  const Snapshot& snapshot() const { return *snapshot_; }

  const NightFindings& At(NightlyIndex index);
  // The bar for the findings of that nightly. Without any, the earlier nightlies are not read.
  const AlarmBar& BarFor(const NightFindings& tonight, NightlyIndex index);
  // The bar for the score of a single run, such as a PR's, by the nightlies before `place`.
  const AlarmBar& FirstLookBar(Place place);

 private:
  std::vector<const NightFindings*> NightsBefore(NightlyIndex index);

  const Snapshot* snapshot_;
  NightlyMemo<NightFindings>* memo_;
  // The memo takes nothing from a reader that has been overtaken.
  std::map<NightlyIndex, std::shared_ptr<const NightFindings>> nights_;
  std::optional<NightlyIndex> bar_index_;
  AlarmBar bar_;
  std::map<NightlyIndex, AlarmBar> first_look_bars_;
};

}  // namespace nightjar
