#include "analysis/review/range.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/judge/bands.h"
#include "analysis/review/gate.h"
#include "analysis/review/range_regressions.h"
#include "base/checkpoint.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/statistics.h"
#include "base/text.h"

namespace nightjar {
namespace {

Time TimeOf(const Snapshot& snapshot, const RangeBound& bound) {
  return bound.time ? *bound.time : snapshot.line().At(*bound.place).time;
}

std::optional<double> MedianAt(const Column& column, const std::vector<Place>& places) {
  std::vector<double> values;
  for (const Place place : places) {
    const auto value = column.At(place);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return Median(values);
}

std::optional<Row> MedianRow(const Snapshot& snapshot, const std::vector<Place>& nightlies, SeriesId id) {
  const auto [first, last] = RangeEnds(snapshot, nightlies, id);
  if (first.empty()) return std::nullopt;
  if (std::ssize(first) < snapshot.rules().range_median_of || first.back() >= last.front()) {
    Row row{.series = id};
    row.notes.Add(Note::kFewNightlies);
    return row;
  }
  const Column& column = snapshot.timeline()[id];
  Row row = CompareValues(id, snapshot.catalog()[id], *MedianAt(column, first), *MedianAt(column, last));
  row.pre_place = first.front();
  row.post_place = last.back();
  // Any muted nightly would weigh on the median.
  if (snapshot.IsMuted(id, last.front()) || snapshot.IsMuted(id, last.back())) MuteRow(row);
  if (const auto witness = WitnessOf(snapshot.catalog(), id)) {
    row.witness_pre = MedianAt(snapshot.timeline()[*witness], first);
    row.witness_post = MedianAt(snapshot.timeline()[*witness], last);
  }
  return row;
}

void CompareEnds(const Snapshot& snapshot, const Judge& judge, bool all_kinds, RangeReport& report) {
  const Catalog& catalog = snapshot.catalog();
  for (const SeriesId id : catalog.Sorted()) {
    if (catalog[id].counter != nullptr || (catalog[id].kind != 0 && !all_kinds)) continue;
    Checkpoint();
    if (const auto row = MedianRow(snapshot, report.nightlies, id)) report.rows.push_back(*row);
  }
  std::map<std::pair<Place, Place>, std::vector<Row*>> by_ends;
  std::vector<Row*> banded;
  SeriesCaveat too_few{SeriesCaveat::Kind::kTooFewNightlies};
  for (Row& row : report.rows) {
    if (!catalog[row.series].band || row.notes.Has(Note::kMuted)) continue;
    if (row.compared) {
      banded.push_back(&row);
      by_ends[{*row.pre_place, *row.post_place}].push_back(&row);
    } else {
      too_few.series.push_back(row.series);
    }
  }
  judge.WeighEnds(snapshot, banded);
  std::vector<Window> windows;
  for (const auto& [ends, rows] : by_ends) {
    Checkpoint();
    CheckWindow(snapshot, windows.emplace_back(MakeWindow(snapshot, 0, ends.first, ends.second)), rows);
  }
  report.caveats = CheckCaveats(snapshot, windows, report.rows);
  if (!too_few.series.empty()) report.caveats.emplace_back(std::move(too_few));
}

bool AnyJudged(Assessor& assessor, const RangeReport& report) {
  const auto judges_gap = [&](Place place) {
    const NightlyIndex gap = assessor.snapshot().timeline().IndexFrom(place);
    return place != report.from.place && assessor.ForGap(gap, Detail::kSummary)->judged > 0;
  };
  return std::ranges::any_of(report.rows, IsJudged, &Row::status) ||
         std::ranges::any_of(report.pulls, [](const Assessment& one) { return one.adjacent->judged > 0; }) ||
         std::ranges::any_of(report.nightlies, judges_gap);
}

// A nightly is dated by its first run, but a later run of its commit may have failed within the range.
void FindRerunFailures(const Snapshot& snapshot, const Nightly& nightly, RangeReport& report) {
  std::set<SeriesId> failed;
  for (const SharedRun& run : nightly.runs) {
    const Time time = run->time.value_or(run->received_at == 0 ? nightly.time : run->received_at);
    if (!IsWithin(report.from, report.to, nightly.place, time)) continue;
    for (const auto [id, value] : run->samples) {
      if (value != 0 && snapshot.catalog()[id].counter != nullptr) failed.insert(id);
    }
  }
  if (failed.empty()) return;
  for (Failure& failure : FailuresBetween(snapshot, nightly.place, nightly.place)) {
    if (failed.contains(failure.series)) report.failures.push_back(std::move(failure));
  }
  report.counters_reported = true;
}

void FindFailures(const Snapshot& snapshot, RangeReport& report) {
  for (const Nightly& nightly : snapshot.timeline().Nightlies()) {
    Checkpoint();
    const Place place = nightly.place;
    if (!IsWithin(report.from, report.to, place, nightly.time)) {
      FindRerunFailures(snapshot, nightly, report);
      continue;
    }
    for (Failure& failure : FailuresBetween(snapshot, place, place)) report.failures.push_back(std::move(failure));
    report.counters_reported = report.counters_reported || CountersReported(snapshot, place, place);
  }
}

}  // namespace

bool IsWithin(const RangeBound& from, const RangeBound& to, Place place, Time time) {
  return (from.time ? time >= *from.time : place >= from.place) && (to.time ? time <= *to.time : place <= to.place);
}

std::vector<Place> NightliesIn(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to) {
  std::vector<Place> places;
  for (const Nightly& nightly : snapshot.timeline().Nightlies()) {
    if (IsWithin(from, to, nightly.place, nightly.time)) places.push_back(nightly.place);
  }
  return places;
}

bool HoldsPull(const Snapshot& snapshot, const RangeBound& from, const RangeBound& to, const PlacedPull& pull) {
  // A PR that is not on the line has only its time to go by.
  const bool after_start = from.label.empty() || (from.time       ? pull.merged_at >= *from.time
                                                  : pull.Mapped() ? pull.place() > from.place
                                                                  : pull.merged_at > TimeOf(snapshot, from));
  const bool by_end = to.label.empty() ||
                      (!to.time && pull.Mapped() ? pull.place() <= to.place : pull.merged_at <= TimeOf(snapshot, to));
  return after_start && by_end && snapshot.Concerns(pull);
}

std::pair<std::vector<Place>, std::vector<Place>> RangeEnds(const Snapshot& snapshot,
                                                            const std::vector<Place>& nightlies, SeriesId id) {
  if (nightlies.empty()) return {};
  const Column& column = snapshot.timeline()[id];
  const auto take = [&](auto next, auto end) {
    std::vector<Place> places;
    for (; next != end && std::ssize(places) < snapshot.rules().range_median_of; ++next) {
      if (std::binary_search(nightlies.begin(), nightlies.end(), *next)) places.push_back(*next);
    }
    std::sort(places.begin(), places.end());
    return places;
  };
  const auto begin = column.places().begin() + column.From(nightlies.front());
  const auto end = column.places().begin() + column.From(nightlies.back() + 1);
  return {take(begin, end), take(std::reverse_iterator(end), std::reverse_iterator(begin))};
}

RangeReport JudgeRange(Assessor& assessor, const RangeBound& from, const RangeBound& to, bool all_kinds) {
  const StageTimer timer(Stage::kCompare);
  const Snapshot& snapshot = assessor.snapshot();
  if (from.time && to.time ? *from.time > *to.time : !from.time && !to.time && from.place > to.place) {
    throw InputError(
        fmt::format("the range runs backwards: {} comes after {}; swap them", Quoted(from.label), Quoted(to.label)));
  }
  RangeReport report{.from = from, .to = to, .nightlies = NightliesIn(snapshot, from, to)};
  for (const PlacedPull* pull : snapshot.pulls().Merged()) {
    if (HoldsPull(snapshot, from, to, *pull)) report.pulls.push_back(assessor.Assess(*pull, Detail::kSummary));
  }
  FindFailures(snapshot, report);
  CompareEnds(snapshot, assessor.judge(), all_kinds, report);
  FindRangeRegressions(assessor, report);
  report.any_judged = AnyJudged(assessor, report);
  if (!report.nightlies.empty()) {
    report.drifts = FindDrifts(snapshot, report.nightlies.front(), report.nightlies.back());
    SuiteSilence silence = FindSilentSeries(snapshot, report.nightlies.back());
    report.silent = std::move(silence.silent);
    report.mostly_silent = silence.is_widespread;
  }
  DecideGate(report);
  for (const RangeBound* bound : {&from, &to}) {
    if (bound->forked) report.caveats.emplace_back(EndOnSideBranch{bound->label, *bound->place});
  }
  return report;
}

}  // namespace nightjar
