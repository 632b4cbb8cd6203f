#include "analysis/judge/branch_suite.h"

#include <algorithm>
#include <deque>

#include "analysis/judge/suite_record.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// Unknown unless all parts of the run name the same.
MachineKey MachineOfBranchRun(const PrRun& run) {
  const std::string& first = run.runs.front()->machine;
  const bool alike = std::ranges::all_of(run.runs, [&](const SharedRun& part) { return part->machine == first; });
  return alike ? KeyOfMachine(first) : kUnknownMachine;
}

}  // namespace

SeriesStep NightliesBefore(const Snapshot& snapshot, const BranchComparison& comparison, SeriesId id) {
  SeriesStep step = StepWithin(snapshot, id, comparison.noise_before, {.back = snapshot.rules().learned.history});
  step.values = step.Before();
  step.places = step.places.first(step.post);
  if (!step.machines.empty()) step.machines = step.machines.first(step.post);
  step.pre_runs = step.post_runs = {};
  return step;
}

RunAsNightly::RunAsNightly(const SeriesStep& before, const BranchComparison& comparison, double baseline, double value)
    : values_(before.values.begin(), before.values.end()),
      places_(before.places.begin(), before.places.end()),
      step_(before) {
  // Other baselines have a level of their own, so only the change from them carries over.
  const CostScale scale(before);
  const double change = scale.CostOf(value) - scale.CostOf(baseline);
  values_.push_back(comparison.against_nightly ? value
                                               : scale.ValueOf(scale.CostOf(RecentMedian(before.values)) + change));
  places_.push_back(comparison.noise_before);
  step_.values = values_;
  step_.places = places_;

  // Machines' offsets can be taken out only where those of both sides are known, or cancel.
  const MachineKey machine = MachineOfBranchRun(*comparison.run);
  const bool is_known = machine != kUnknownMachine && std::ranges::count(before.machines, machine) > 0;
  if (!before.machines.empty() && (comparison.same_machine || (comparison.against_nightly && is_known))) {
    machines_.assign(before.machines.begin(), before.machines.end());
    machines_.push_back(comparison.same_machine ? before.machines.back() : machine);
  }
  step_.machines = machines_;
}

BranchSuite::BranchSuite(const Snapshot& snapshot, const BranchComparison& comparison, const SeriesInfo& member)
    : snapshot_(snapshot), comparison_(comparison) {
  std::vector<const Sample*> members;
  for (const Sample& own : comparison.run->values) {
    const SeriesInfo& series = snapshot.catalog()[own.series];
    if (IsLearned(series) && series.kind == member.kind && series.testbed == member.testbed) members.push_back(&own);
  }
  std::vector<double> rises;
  for (const size_t index : SampleOfSuite(members.size())) {
    const Sample& own = *members[index];
    const BaselineValue baseline = comparison.baseline_of(own.series);
    const double from = baseline.value.value_or(0);
    if (from <= 0 || own.value <= 0) continue;
    voters_.push_back({own, baseline});
    rises.push_back(WorseBy(snapshot.catalog()[own.series], std::log(from), std::log(own.value)));
  }
  const int least = snapshot.rules().learned.machine_min_series;
  if (comparison.same_machine || std::ssize(rises) < least) return;
  rise_ = Median(rises);

  std::vector<double> scores;
  for (size_t i = 0; i < voters_.size(); ++i) {
    const BaselineValue& baseline = voters_[i].baseline;
    if (baseline.scatter > 0) scores.push_back(std::abs(rises[i] - rise_) * *baseline.value / baseline.Error());
  }
  if (std::ssize(scores) >= least) own_share_ = std::min(1.0, kDeviationsPerMad * MedianInPlace(scores));
}

const SuiteLevel& BranchSuite::Level() {
  if (level_) return *level_;
  std::deque<RunAsNightly> runs;
  std::vector<SeriesStep> steps;
  for (const auto& [own, baseline] : voters_) {
    const SeriesStep before = NightliesBefore(snapshot_, comparison_, own.series);
    if (before.post > 0) steps.push_back(runs.emplace_back(before, comparison_, *baseline.value, own.value).step());
  }
  return level_.emplace(steps, snapshot_.rules().learned);
}

}  // namespace nightjar
