#include "analysis/judge/suite_record.h"

#include <vector>

#include "analysis/history/measured_series.h"
#include "analysis/judge/step_search.h"
#include "analysis/judge/undone_steps.h"
#include "base/checkpoint.h"

namespace nightjar {

std::vector<std::vector<SeriesStep>> StepsEndingAt(const Snapshot& snapshot, Place place, Reach reach) {
  // Each kind on each testbed runs by itself, maybe on a machine of its own.
  std::map<std::pair<std::string_view, int>, std::vector<SeriesStep>> by_run;
  for (const SeriesId id : SeriesMaybeBetween(snapshot.catalog().SortedDeciding(), snapshot.timeline(), place, place)) {
    const SeriesInfo& series = snapshot.catalog()[id];
    if (!IsLearned(series) || !snapshot.timeline()[id].At(place) || snapshot.IsMuted(id, place)) continue;
    const SeriesStep step = StepWithin(snapshot, id, place, reach);
    if (step.post > 0) by_run[{series.testbed, series.kind}].push_back(step);
  }
  std::vector<std::vector<SeriesStep>> suites;
  suites.reserve(by_run.size());
  for (auto& entry : by_run) suites.push_back(std::move(entry.second));
  return suites;
}

Reach LearnedReach(const LearnedRules& rules) { return {.back = rules.history, .ahead = rules.follow_up}; }

bool IsLearned(const SeriesInfo& series) {
  return series.judge == JudgeKind::kLearned && series.band && !series.band->in_points;
}

const NightFindings& SuiteRecord::At(NightlyIndex index) {
  std::shared_ptr<const NightFindings>& night = nights_[index];
  if (night == nullptr) night = memo_->Find(snapshot(), index);
  if (night == nullptr) {
    Checkpoint();
    const LearnedRules& rules = snapshot().rules().learned;
    const Place place = snapshot().timeline().At(index).place;
    NightFindings found = FindSteps(StepsEndingAt(snapshot(), place, LearnedReach(rules)), rules);
    EndFindingsAtReverts(snapshot(), place, found);
    night = std::make_shared<const NightFindings>(std::move(found));
    memo_->Keep(snapshot(), index, night);
  }
  return *night;
}

std::vector<const NightFindings*> SuiteRecord::NightsBefore(NightlyIndex index) {
  std::vector<const NightFindings*> earlier;
  const int nights = std::min(index.value(), snapshot().rules().learned.record_nights);
  for (NightlyIndex night = index - nights; night < index; ++night) earlier.push_back(&At(night));
  return earlier;
}

const AlarmBar& SuiteRecord::FirstLookBar(Place place) {
  const LearnedRules& rules = snapshot().rules().learned;
  const NightlyIndex index = snapshot().timeline().IndexFrom(place);
  if (const auto kept = first_look_bars_.find(index); kept != first_look_bars_.end()) return kept->second;
  if (!rules.HasBudget()) return first_look_bars_[index];
  AlarmBar bar(NightsBefore(index), place - 1, rules, AlarmBar::Measure::kFirstScore);
  return first_look_bars_[index] = std::move(bar);
}

const AlarmBar& SuiteRecord::BarFor(const NightFindings& tonight, NightlyIndex index) {
  static const AlarmBar kNoBar;
  const LearnedRules& rules = snapshot().rules().learned;
  if (tonight.findings.empty() || !rules.HasBudget()) return kNoBar;
  if (bar_index_ == index) return bar_;
  bar_ = AlarmBar(NightsBefore(index), snapshot().timeline().At(index).place, rules);
  bar_index_ = index;
  return bar_;
}

}  // namespace nightjar
