#include "analysis/assess/range.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/assess/gate.h"
#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/stages.h"
#include "base/statistics.h"
#include "base/text.h"

namespace nightjar {
namespace {

Time TimeOf(const Project& project, const RangeBound& bound) {
  return bound.time ? *bound.time : project.line().At(bound.place).time;
}

std::optional<double> MedianAt(const Column& column, const std::vector<int>& places) {
  std::vector<double> values;
  for (const int place : places) {
    const auto value = column.At(place);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return Median(values);
}

std::optional<Row> MedianRow(const Project& project, const std::vector<int>& nightlies, SeriesId id) {
  const auto [first, last] = RangeEnds(project, nightlies, id);
  if (first.empty()) return std::nullopt;
  if (std::ssize(first) < project.rules().range_median_of || first.back() >= last.front()) {
    Row row{.series = id};
    row.notes.Add(Note::kFewNightlies);
    return row;
  }
  const Column& column = project.timeline()[id];
  Row row = CompareValues(id, project.catalog()[id], *MedianAt(column, first), *MedianAt(column, last));
  row.pre_place = first.front();
  row.post_place = last.back();
  if (const auto witness = WitnessOf(project.catalog(), id)) {
    row.witness_pre = MedianAt(project.timeline()[*witness], first);
    row.witness_post = MedianAt(project.timeline()[*witness], last);
  }
  return row;
}

void CompareEnds(const Project& project, bool all_kinds, RangeReport& report) {
  const Catalog& catalog = project.catalog();
  for (const SeriesId id : catalog.Sorted()) {
    if (catalog[id].counter != nullptr || (catalog[id].kind != 0 && !all_kinds)) continue;
    if (const auto row = MedianRow(project, report.nightlies, id)) report.rows.push_back(*row);
  }
  std::map<std::pair<int, int>, std::vector<Row*>> by_ends;
  size_t too_few = 0;
  for (Row& row : report.rows) {
    if (!catalog[row.series].band) continue;
    if (row.compared) by_ends[{row.pre_place, row.post_place}].push_back(&row);
    too_few += row.compared ? 0 : 1;
  }
  std::vector<Window> windows;
  for (const auto& [ends, rows] : by_ends) {
    CheckWindow(project, windows.emplace_back(MakeWindow(project, 0, ends.first, ends.second)), rows);
  }
  report.warnings = CheckCaveats(project, windows, report.rows);
  if (too_few > 0) {
    report.warnings.push_back(
        fmt::format("{} not compared from end to end, which takes {} nightlies of a series within the range.",
                    Counted(too_few, "series is", "series are"), 2 * project.rules().range_median_of));
  }
}

// The gate reads PRs, and B needs two bad nightlies of three, so neither sees a late step from direct pushes alone.
void WarnOfUnownedRegressions(Verdicts& verdicts, RangeReport& report) {
  const Project& project = verdicts.project();
  std::set<std::string> labels;
  for (size_t i = 1; i < report.nightlies.size(); ++i) {
    if (!project.pulls().Between(report.nightlies[i - 1], report.nightlies[i]).empty()) continue;
    const auto adjacent = verdicts.ForGap(project.timeline().CountBefore(report.nightlies[i]), Detail::kSummary);
    for (const Row& row : adjacent->rows) {
      if (row.status == Status::kRegression && adjacent->WindowOf(row, project.catalog())->pulls.empty() &&
          row.post_place == report.nightlies[i] && !HasRecovered(project, row, report.nightlies.back())) {
        labels.insert(SeriesLabel(project.catalog()[row.series]));
      }
    }
  }
  if (labels.empty()) return;
  report.unowned.assign(labels.begin(), labels.end());
  report.warnings.push_back(
      fmt::format("{} regressed with commits outside any PR, and did not recover. The gate counts that only where the "
                  "ends of the range show it.",
                  ListOfNames(report.unowned)));
}

void WarnOfFork(const Project& project, const RangeBound& bound, RangeReport& report) {
  if (!bound.forked) return;
  report.warnings.push_back(
      fmt::format("{} is on a side branch, and stands for {}, the last commit of {} that it contains. What only the "
                  "side branch has is not judged.",
                  Code(bound.label), Code(ShortCommit(project.CommitAt(bound.place))), Code(project.branch())));
}

bool IsWithin(const RangeBound& from, const RangeBound& to, int place, Time time) {
  return (from.time ? time >= *from.time : place >= from.place) && (to.time ? time <= *to.time : place <= to.place);
}

// A nightly is dated by its first run, but a later run of its commit may have failed within the range.
void FindRerunFailures(const Project& project, const Nightly& nightly, RangeReport& report) {
  std::set<SeriesId> failed;
  for (const Run* run : nightly.runs) {
    const Time time = run->time.value_or(run->received_at == 0 ? nightly.time : run->received_at);
    if (!IsWithin(report.from, report.to, nightly.place, time)) continue;
    for (const auto [id, value] : run->samples) {
      if (value != 0 && project.catalog()[id].counter != nullptr) failed.insert(id);
    }
  }
  if (failed.empty()) return;
  for (Failure& failure : FailuresBetween(project, nightly.place, nightly.place)) {
    if (failed.contains(failure.series)) report.failures.push_back(std::move(failure));
  }
  report.counters_reported = true;
}

void FindFailures(const Project& project, RangeReport& report) {
  for (const Nightly& nightly : project.timeline().Nightlies()) {
    const int place = nightly.place;
    if (!IsWithin(report.from, report.to, place, nightly.time)) {
      FindRerunFailures(project, nightly, report);
      continue;
    }
    for (Failure& failure : FailuresBetween(project, place, place)) report.failures.push_back(std::move(failure));
    report.counters_reported = report.counters_reported || CountersReported(project, place, place);
  }
}

}  // namespace

std::vector<int> NightliesIn(const Project& project, const RangeBound& from, const RangeBound& to) {
  std::vector<int> places;
  for (const Nightly& nightly : project.timeline().Nightlies()) {
    if (IsWithin(from, to, nightly.place, nightly.time)) places.push_back(nightly.place);
  }
  return places;
}

bool HoldsPull(const Project& project, const RangeBound& from, const RangeBound& to, const PlacedPull& pull) {
  // A PR that is not on the line has only its time to go by.
  const bool after_start = from.label.empty() || (from.time       ? pull.merged_at >= *from.time
                                                  : pull.Mapped() ? pull.location.place > from.place
                                                                  : pull.merged_at > TimeOf(project, from));
  const bool by_end = to.label.empty() || (!to.time && pull.Mapped() ? pull.location.place <= to.place
                                                                     : pull.merged_at <= TimeOf(project, to));
  return after_start && by_end && project.Concerns(pull);
}

std::pair<std::vector<int>, std::vector<int>> RangeEnds(const Project& project, const std::vector<int>& nightlies,
                                                        SeriesId id) {
  if (nightlies.empty()) return {};
  const Column& column = project.timeline()[id];
  const auto take = [&](auto next, auto end) {
    std::vector<int> places;
    for (; next != end && std::ssize(places) < project.rules().range_median_of; ++next) {
      if (std::binary_search(nightlies.begin(), nightlies.end(), *next)) places.push_back(*next);
    }
    std::sort(places.begin(), places.end());
    return places;
  };
  const auto begin = column.places.begin() + column.From(nightlies.front());
  const auto end = column.places.begin() + column.From(nightlies.back() + 1);
  return {take(begin, end), take(std::reverse_iterator(end), std::reverse_iterator(begin))};
}

RangeReport JudgeRange(Verdicts& verdicts, const RangeBound& from, const RangeBound& to, bool all_kinds) {
  const StageTimer timer(Stage::kCompare);
  const Project& project = verdicts.project();
  if (from.time && to.time ? *from.time > *to.time : !from.time && !to.time && from.place > to.place) {
    throw InputError(
        fmt::format("the range runs backwards: {} comes after {}; swap them", Quoted(from.label), Quoted(to.label)));
  }
  RangeReport report{.from = from, .to = to, .nightlies = NightliesIn(project, from, to)};
  for (const auto& [number, pull] : project.pulls().All()) {
    if (HoldsPull(project, from, to, pull)) report.pulls.push_back(verdicts.For(pull, Detail::kSummary));
  }
  FindFailures(project, report);
  CompareEnds(project, all_kinds, report);
  const int last = report.nightlies.empty() ? -1 : report.nightlies.back();
  report.regressions = FindRegressions(verdicts, report.pulls, last);
  if (last >= 0) report.drifts = FindDrifts(project, report.nightlies.front(), last);
  DecideGate(project, report);
  WarnOfFork(project, from, report);
  WarnOfFork(project, to, report);
  WarnOfUnownedRegressions(verdicts, report);
  for (std::string& warning : project.Warnings()) report.warnings.push_back(std::move(warning));
  return report;
}

}  // namespace nightjar
