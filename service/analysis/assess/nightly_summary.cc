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
  return nightly.HasKind(kind) && !timeline.IsProbe(timeline.IndexFrom(nightly.place), kind);
}

const Nightly* PreviousOfKind(const Timeline& timeline, const Nightly& nightly, int kind) {
  for (NightlyIndex index = timeline.IndexFrom(nightly.place) - 1; index >= NightlyIndex(0); --index) {
    if (RanOnSchedule(timeline, timeline.At(index), kind)) return &timeline.At(index);
  }
  return nullptr;
}

std::vector<SeriesId> Lacking(const Snapshot& snapshot, const Nightly& nightly, const Nightly& previous) {
  std::vector<SeriesId> lacking;
  for (const SeriesId id : snapshot.catalog().Sorted()) {
    const CounterRule* counter = snapshot.catalog()[id].counter;
    const Column& column = snapshot.timeline()[id];
    if (column.At(previous.place) && !column.At(nightly.place) && (counter == nullptr || !counter->zero_if_ran)) {
      lacking.push_back(id);
    }
  }
  return lacking;
}

std::vector<SeriesId> MissingSeries(const Snapshot& snapshot, const Nightly& nightly) {
  std::vector<SeriesId> missing;
  for (int kind = 0; kind < std::ssize(snapshot.rules().kinds); ++kind) {
    if (!RanOnSchedule(snapshot.timeline(), nightly, kind)) continue;
    const Nightly* previous = PreviousOfKind(snapshot.timeline(), nightly, kind);
    if (previous == nullptr) continue;
    for (const SeriesId id : Lacking(snapshot, nightly, *previous)) {
      if (snapshot.catalog()[id].Decides() && snapshot.catalog()[id].kind == kind) missing.push_back(id);
    }
  }
  return missing;
}

// The previous nightly says nothing of the counters of a scenario that skipped it.
void AddBridgedCounters(const Snapshot& snapshot, const Adjacent& adjacent, NightlySummary& summary) {
  const Timeline& timeline = snapshot.timeline();
  const auto ran = [&](SeriesId id) { return timeline[id].At(summary.nightly->place).has_value(); };
  for (const Row& row : adjacent.rows) {
    if (!row.notes.Has(Note::kMissing)) continue;
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (series.counter != nullptr && RanOnSchedule(timeline, *summary.nightly, series.kind) &&
        std::ranges::count(summary.missing, row.series) == 0 &&
        std::ranges::any_of(snapshot.catalog().Group(series.group), ran)) {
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

bool IsComplete(const Snapshot& snapshot, const Nightly& nightly) {
  for (int kind = 0; kind < std::ssize(snapshot.rules().kinds); ++kind) {
    if (!RanOnSchedule(snapshot.timeline(), nightly, kind)) continue;
    const Nightly* previous = PreviousOfKind(snapshot.timeline(), nightly, kind);
    if (previous == nullptr || !Lacking(snapshot, nightly, *previous).empty()) return false;
  }
  return true;
}

NightlySummary SummariseNightly(Assessor& assessor, const Nightly& nightly, Detail detail) {
  const StageTimer timer(Stage::kCompare);
  const Snapshot& snapshot = assessor.snapshot();
  const NightlyIndex index = snapshot.timeline().IndexFrom(nightly.place);
  const auto adjacent = assessor.ForGap(index, detail);
  NightlySummary summary{.nightly = &nightly, .previous = snapshot.timeline().PlaceBefore(index)};
  summary.failures = FailuresBetween(snapshot, nightly.place, nightly.place);
  summary.counters_reported = CountersReported(snapshot, nightly.place, nightly.place);
  summary.failures_since = EarliestNightlyBefore(snapshot, summary.failures);
  if (summary.failures_since) {
    summary.landed_with_failures = snapshot.pulls().LandedBetween(summary.failures_since, nightly.place);
  }
  if (summary.previous) summary.landed = snapshot.pulls().LandedBetween(summary.previous, nightly.place);
  for (const Window& window : adjacent->windows) {
    if (window.post != nightly.place) continue;
    summary.windows.push_back(window);
    summary.judged += window.rows;
  }
  std::vector<Row> rows;
  std::copy_if(adjacent->rows.begin(), adjacent->rows.end(), std::back_inserter(rows),
               [&](const Row& row) { return row.compared && row.post_place == nightly.place; });
  std::copy_if(rows.begin(), rows.end(), std::back_inserter(summary.moved), [](const Row& row) { return row.Moved(); });
  SortWorstFirst(summary.moved, snapshot.catalog());
  summary.missing = MissingSeries(snapshot, nightly);
  AddBridgedCounters(snapshot, *adjacent, summary);
  summary.verdict = VerdictOfNightly(summary);
  if (detail == Detail::kSummary) return summary;

  summary.likely = LikelyAmong(snapshot, adjacent->landed.pulls, summary.moved);
  summary.caveats = CheckCaveats(snapshot, summary.windows, rows);
  summary.open = RecentRegressions(assessor, nightly.place, kRecentNightlies);
  std::erase_if(summary.open,
                [&](const Regression& one) { return one.state != TriageState::kOpen || one.post >= nightly.place; });
  summary.drifts = FindDrifts(snapshot, Place(0), nightly.place);
  return summary;
}

}  // namespace nightjar
