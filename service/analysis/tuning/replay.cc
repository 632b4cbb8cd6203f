#include "analysis/tuning/replay.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>

#include "analysis/compare/checks.h"
#include "analysis/history/measured_series.h"
#include "analysis/judge/bands.h"
#include "analysis/judge/learned_judge.h"
#include "analysis/judge/step_search.h"
#include "analysis/tuning/hindsight.h"

namespace nightjar {
namespace {

// What the values of a series are multiplied by from post on.
double PlantedFactor(const SeriesStep& step, std::span<const Plant> plants) {
  const auto plant = std::ranges::find(plants, step.series, &Plant::series);
  if (plant == plants.end()) return 1;
  return 1 + (step.better == Direction::kHigher ? -1 : 1) * plant->pct / 100.0;
}

double Planted(double value, double factor) { return std::min(value * factor, std::numeric_limits<double>::max()); }

// Witnesses and known confounds clear some alarms, whoever judges.
void CheckReplayed(const Snapshot& snapshot, std::vector<Row>& rows) {
  std::map<Place, std::vector<Row*>> by_pre;
  for (Row& row : rows) {
    ReadWitness(snapshot, row);
    by_pre[*row.pre_place].push_back(&row);
  }
  for (const auto& [pre, of_window] : by_pre) {
    Window window = MakeWindow(snapshot, 0, pre, *of_window.front()->post_place);
    CheckWindow(snapshot, window, of_window);
  }
  std::erase_if(rows, [](const Row& row) { return !IsFlagged(row.status); });
}

}  // namespace

Replay::Replay(const Snapshot& snapshot, JudgeKind judge)
    : snapshot_(judge == snapshot.rules().judge ? snapshot : snapshot.JudgedBy(judge)),
      record_(snapshot_, unused_memo_) {}

std::vector<SeriesStep> Replay::StepsAt(NightlyIndex night) const {
  const Place place = snapshot_.timeline().At(night).place;
  std::vector<SeriesStep> steps;
  for (const SeriesId id :
       SeriesMaybeBetween(snapshot_.catalog().SortedDeciding(), snapshot_.timeline(), place, place)) {
    if (!snapshot_.catalog()[id].band || !snapshot_.timeline()[id].At(place) || snapshot_.IsMuted(id, place)) continue;
    const SeriesStep step = StepWithin(snapshot_, id, place, {.back = kHindsightNights, .ahead = kHindsightNights - 1});
    if (step.post > 0) steps.push_back(step);
  }
  return steps;
}

NightFindings Replay::FindWith(Place place, int nightlies, std::span<const Plant> plants) const {
  const LearnedRules& rules = snapshot_.rules().learned;
  Reach reach = LearnedReach(rules);
  reach.ahead = std::min(reach.ahead, nightlies - 1);
  std::vector<std::vector<SeriesStep>> suites = StepsEndingAt(snapshot_, place, reach);
  std::deque<std::vector<double>> planted;
  for (std::vector<SeriesStep>& steps : suites) {
    for (SeriesStep& step : steps) {
      const double factor = PlantedFactor(step, plants);
      if (factor == 1) continue;
      std::vector<double>& values = planted.emplace_back(step.values.begin(), step.values.end());
      for (double& value : std::span(values).subspan(step.post)) value = Planted(value, factor);
      step.values = values;
      step.post_runs = {};
    }
  }
  return FindSteps(suites, rules);
}

std::vector<Row> Replay::Flagged(NightlyIndex night, std::span<const SeriesStep> steps, int nightlies,
                                 std::span<const Plant> plants) {
  const Place place = snapshot_.timeline().At(night).place;
  const NightFindings findings = FindWith(place, nightlies, plants);
  const AlarmBar& bar = record_.BarFor(findings, night);
  std::vector<Row> rows;
  for (const SeriesStep& step : steps) {
    const SeriesInfo& series = snapshot_.catalog()[step.series];
    Row row = CompareValues(step.series, series, step.Pre(), Planted(step.Post(), PlantedFactor(step, plants)));
    row.pre_place = step.places[step.post - 1];
    row.post_place = place;
    if (IsLearned(series)) ApplyFindings(findings, bar, row);
    if (IsFlagged(row.status)) rows.push_back(row);
  }
  // A planted slowdown stands for a real one, which its witness would corroborate.
  if (plants.empty()) CheckReplayed(snapshot_, rows);
  return rows;
}

}  // namespace nightjar
