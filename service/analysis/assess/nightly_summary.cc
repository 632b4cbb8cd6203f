#include "analysis/assess/nightly_summary.h"

#include <algorithm>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/judge/bands.h"
#include "base/stages.h"

namespace nightjar {
namespace {

// A probe holds only a scenario or two, so nothing is missing from it, and it is no measure of the next.
bool RanOnSchedule(const Timeline& timeline, const Nightly& nightly, int kind) {
  return nightly.HasKind(kind) && !timeline.IsProbe(timeline.CountBefore(nightly.place), kind);
}

const Nightly* PreviousOfKind(const Timeline& timeline, const Nightly& nightly, int kind) {
  for (int index = timeline.CountBefore(nightly.place) - 1; index >= 0; --index) {
    if (RanOnSchedule(timeline, timeline.Nightlies()[index], kind)) return &timeline.Nightlies()[index];
  }
  return nullptr;
}

std::vector<SeriesId> Lacking(const Project& project, const Nightly& nightly, const Nightly& previous) {
  std::vector<SeriesId> lacking;
  for (const SeriesId id : project.catalog().Sorted()) {
    const CounterRule* counter = project.catalog()[id].counter;
    const Column& column = project.timeline()[id];
    if (column.At(previous.place) && !column.At(nightly.place) && (counter == nullptr || !counter->zero_if_ran)) {
      lacking.push_back(id);
    }
  }
  return lacking;
}

std::vector<SeriesId> MissingSeries(const Project& project, const Nightly& nightly) {
  std::vector<SeriesId> missing;
  for (int kind = 0; kind < std::ssize(project.rules().kinds); ++kind) {
    if (!RanOnSchedule(project.timeline(), nightly, kind)) continue;
    const Nightly* previous = PreviousOfKind(project.timeline(), nightly, kind);
    if (previous == nullptr) continue;
    for (const SeriesId id : Lacking(project, nightly, *previous)) {
      if (project.catalog()[id].Decides() && project.catalog()[id].kind == kind) missing.push_back(id);
    }
  }
  return missing;
}

// The previous nightly says nothing of the counters of a scenario that skipped it.
void AddBridgedCounters(const Project& project, const Adjacent& adjacent, NightlySummary& summary) {
  const Timeline& timeline = project.timeline();
  const auto ran = [&](SeriesId id) { return timeline[id].At(summary.nightly->place).has_value(); };
  for (const Row& row : adjacent.rows) {
    if (!row.notes.Has(Note::kMissing)) continue;
    const SeriesInfo& series = project.catalog()[row.series];
    if (series.counter != nullptr && RanOnSchedule(timeline, *summary.nightly, series.kind) &&
        std::ranges::count(summary.missing, row.series) == 0 &&
        std::ranges::any_of(project.catalog().Group(series.group), ran)) {
      summary.missing.push_back(row.series);
    }
  }
}

Verdict VerdictOfNightly(const NightlySummary& summary) {
  const Status worst = summary.moved.empty() ? Status::kClean : summary.moved.front().status;
  if (!summary.failures.empty()) return Verdict::kFailure;
  if (IsFlagged(worst)) return worst == Status::kRegression ? Verdict::kRegression : Verdict::kWatch;
  return !summary.missing.empty() || summary.judged == 0 ? Verdict::kIncomplete : Verdict::kClean;
}

}  // namespace

bool IsComplete(const Project& project, const Nightly& nightly) {
  for (int kind = 0; kind < std::ssize(project.rules().kinds); ++kind) {
    if (!RanOnSchedule(project.timeline(), nightly, kind)) continue;
    const Nightly* previous = PreviousOfKind(project.timeline(), nightly, kind);
    if (previous == nullptr || !Lacking(project, nightly, *previous).empty()) return false;
  }
  return true;
}

NightlySummary SummariseNightly(Verdicts& verdicts, const Nightly& nightly, Detail detail) {
  const StageTimer timer(Stage::kCompare);
  const Project& project = verdicts.project();
  const int index = project.timeline().CountBefore(nightly.place);
  const auto adjacent = verdicts.ForGap(index, detail);
  NightlySummary summary{.nightly = &nightly,
                         .previous = index > 0 ? project.timeline().Nightlies()[index - 1].place : -1};
  summary.failures = FailuresBetween(project, nightly.place, nightly.place);
  summary.counters_reported = CountersReported(project, nightly.place, nightly.place);
  if (index > 0) summary.landed = project.pulls().LandedBetween(summary.previous, nightly.place);
  for (const Window& window : adjacent->windows) {
    if (window.post != nightly.place) continue;
    summary.windows.push_back(window);
    summary.judged += window.rows;
  }
  std::vector<Row> rows;
  std::copy_if(adjacent->rows.begin(), adjacent->rows.end(), std::back_inserter(rows),
               [&](const Row& row) { return row.compared && row.post_place == nightly.place; });
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(summary.moved), [](const Row& row) { return row.Moved(); });
  SortWorstFirst(summary.moved, project.catalog());
  summary.missing = MissingSeries(project, nightly);
  AddBridgedCounters(project, *adjacent, summary);
  summary.verdict = VerdictOfNightly(summary);
  if (detail == Detail::kSummary) return summary;

  summary.likely = verdicts.LikelyAmong(adjacent->pulls, summary.moved);
  summary.warnings = CheckCaveats(project, summary.windows, rows);
  summary.open = RecentRegressions(verdicts, nightly.place, kRecentNightlies);
  std::erase_if(summary.open,
                [&](const Regression& one) { return one.state != TriageState::kOpen || one.post >= nightly.place; });
  summary.drifts = FindDrifts(project, 0, nightly.place);
  return summary;
}

}  // namespace nightjar
