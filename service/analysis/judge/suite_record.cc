#include "analysis/judge/suite_record.h"

#include <vector>

namespace nightjar {
namespace {

NightFindings FindStepsAt(const Snapshot& snapshot, Place place) {
  const LearnedRules& rules = snapshot.rules().learned;
  // Each kind on each testbed runs by itself, maybe on a machine of its own.
  std::map<std::pair<std::string_view, int>, std::vector<SeriesStep>> by_run;
  for (const SeriesId id : snapshot.catalog().SortedDeciding()) {
    const SeriesInfo& series = snapshot.catalog()[id];
    if (!IsLearned(series) || !snapshot.timeline()[id].At(place) || snapshot.IsMuted(id, place)) continue;
    const SeriesStep step = StepWithin(snapshot, id, place, LearnedReach(rules));
    if (step.post > 0) by_run[{series.testbed, series.kind}].push_back(step);
  }
  std::vector<std::vector<SeriesStep>> suites;
  suites.reserve(by_run.size());
  for (auto& entry : by_run) suites.push_back(std::move(entry.second));
  return FindSteps(suites, rules);
}

}  // namespace

Reach LearnedReach(const LearnedRules& rules) { return {.back = rules.history, .ahead = rules.follow_up}; }

bool IsLearned(const SeriesInfo& series) {
  return series.judge == JudgeKind::kLearned && series.band && !series.band->in_points;
}

const NightFindings& SuiteRecord::At(NightlyIndex index) {
  std::shared_ptr<const NightFindings>& night = nights_[index];
  if (night == nullptr) night = memo_->Find(snapshot(), index);
  if (night == nullptr) {
    night = std::make_shared<const NightFindings>(FindStepsAt(snapshot(), snapshot().timeline().At(index).place));
    memo_->Keep(snapshot(), index, night);
  }
  return *night;
}

const AlarmBar& SuiteRecord::BarAt(NightlyIndex index) {
  const LearnedRules& rules = snapshot().rules().learned;
  if (bar_index_ == index || !rules.HasBudget()) return bar_;
  std::vector<const NightFindings*> earlier;
  for (NightlyIndex night = index - std::min(index.value(), rules.record_nights); night < index; ++night) {
    earlier.push_back(&At(night));
  }
  bar_ = AlarmBar(earlier, snapshot().timeline().At(index).place, rules);
  bar_index_ = index;
  return bar_;
}

}  // namespace nightjar
