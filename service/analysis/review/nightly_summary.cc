#include "analysis/review/nightly_summary.h"

#include <algorithm>
#include <map>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/history/measured_series.h"
#include "analysis/judge/bands.h"
#include "base/stages.h"

namespace nightjar {
namespace {

// For each kind that ran on schedule at `place`, on any testbed, the place of the nightly that last did.
std::map<TestbedKind, std::optional<Place>> PreviousPlaces(const Snapshot& snapshot, Place place) {
  std::map<TestbedKind, std::optional<Place>> places;
  for (const auto& [testbed, schedule] : snapshot.timeline().Schedules()) {
    const TestbedNightly* own = schedule.Find(place);
    for (int kind = 0; own != nullptr && kind < std::ssize(snapshot.rules().kinds); ++kind) {
      if (!schedule.RanOnSchedule(*own, kind)) continue;
      const TestbedNightly* previous = schedule.PreviousOfKind(place, kind);
      places[{testbed, kind}] = previous == nullptr ? std::nullopt : std::optional(previous->place);
    }
  }
  return places;
}

std::vector<SeriesId> Lacking(const Snapshot& snapshot, const std::string& testbed, Place place, Place previous) {
  std::vector<SeriesId> lacking;
  for (const SeriesId id : SeriesMaybeBetween(snapshot.catalog().Sorted(), snapshot.timeline(), previous, previous)) {
    const SeriesInfo& series = snapshot.catalog()[id];
    if (series.retired || series.testbed != testbed) continue;
    if (series.counter != nullptr && series.counter->zero_if_ran) continue;
    const Column& column = snapshot.timeline()[id];
    if (column.At(previous) && !column.At(place)) lacking.push_back(id);
  }
  return lacking;
}

std::vector<SeriesId> MissingSeries(const Snapshot& snapshot, Place place) {
  std::vector<SeriesId> missing;
  for (const auto& [ran, previous] : PreviousPlaces(snapshot, place)) {
    if (!previous) continue;
    for (const SeriesId id : Lacking(snapshot, ran.testbed, place, *previous)) {
      const SeriesInfo& series = snapshot.catalog()[id];
      if (series.Decides() && series.kind == ran.kind && !snapshot.IsMuted(id, place)) missing.push_back(id);
    }
  }
  return missing;
}

// The previous nightly says nothing of the counters of a scenario that skipped it.
void AddBridgedCounters(const Snapshot& snapshot, const Adjacent& adjacent, NightlySummary& summary) {
  const Timeline& timeline = snapshot.timeline();
  const auto ran = [&](SeriesId id) { return timeline[id].At(summary.nightly->place).has_value(); };
  const auto on_schedule = PreviousPlaces(snapshot, summary.nightly->place);
  for (const Row& row : adjacent.rows) {
    if (!row.notes.Has(Note::kMissing)) continue;
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (series.counter != nullptr && on_schedule.contains({series.testbed, series.kind}) &&
        std::ranges::count(summary.missing, row.series) == 0 &&
        std::ranges::any_of(snapshot.catalog().Group(series.group), ran)) {
      summary.missing.push_back(row.series);
    }
  }
}

void SortRegressions(Assessor& assessor, NightlyIndex index, NightlySummary& summary) {
  const Place place = summary.nightly->place;
  const NightlyIndex first = index - std::min(index.value(), kRecentNightlies - 1);
  for (const auto& recent : assessor.RegressionsBetween(first, index + 1)) {
    Regression then = assessor.AsOf(*recent, place);
    if (std::ranges::count(then.all_rows, place, &Row::post_place) > 0) {
      summary.found.push_back(std::move(then));
    } else if (then.state == TriageState::kOpen) {
      summary.open.push_back(std::move(then));
    } else if (then.recovery && then.recovery->post > summary.previous) {
      summary.recovered.push_back(std::move(then));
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
  return std::ranges::all_of(PreviousPlaces(snapshot, nightly.place), [&](const auto& entry) {
    const auto& [ran, previous] = entry;
    return previous && Lacking(snapshot, ran.testbed, nightly.place, *previous).empty();
  });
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
  summary.missing = MissingSeries(snapshot, nightly.place);
  AddBridgedCounters(snapshot, *adjacent, summary);
  summary.verdict = VerdictOfNightly(summary);
  if (detail == Detail::kSummary) return summary;

  summary.likely = LikelyAmong(snapshot, adjacent->landed.pulls, summary.moved);
  summary.caveats = CheckCaveats(snapshot, summary.windows, rows);
  for (const Caveat& caveat : adjacent->caveats) {
    if (!summary.missing.empty() && std::holds_alternative<LikelyRenames>(caveat)) summary.caveats.push_back(caveat);
  }
  SortRegressions(assessor, index, summary);
  summary.drifts = FindDrifts(snapshot, Place(0), nightly.place);
  return summary;
}

}  // namespace nightjar
