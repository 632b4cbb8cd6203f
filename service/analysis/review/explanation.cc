#include "analysis/review/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr size_t kPointsEachSide = 7;

// The index of the series' first point at or after `when`. For a time, a probe does not count.
size_t PointFrom(const Snapshot& snapshot, SeriesId id, const RangeBound& when) {
  const Timeline& timeline = snapshot.timeline();
  const Column& column = timeline[id];
  if (!when.time) return column.From(when.place.value_or(Place(0)));
  const auto ran_then = [&](Place place) {
    return snapshot.ScheduleOf(id).Find(place)->time >= *when.time && !timeline.IsProbe(timeline.IndexFrom(place));
  };
  return std::find_if(column.places().begin(), column.places().end(), ran_then) - column.places().begin();
}

Row LargestStep(const Snapshot& snapshot, const std::vector<SeriesId>& candidates, const RangeBound& when) {
  std::optional<Row> best;
  const auto rank = [](const Row& row) {
    return std::pair(-row.post_place->value(), std::abs(row.delta_pct.value_or(*row.delta_abs)));
  };
  for (const SeriesId id : candidates) {
    const Column& column = snapshot.timeline()[id];
    const size_t post = PointFrom(snapshot, id, when);
    if (post == 0 || post == column.size()) continue;
    Row row = CompareValues(id, snapshot.catalog()[id], column.values()[post - 1], column.values()[post]);
    row.pre_place = column.places()[post - 1];
    row.post_place = column.places()[post];
    if (snapshot.IsMuted(id, *row.post_place)) MuteRow(row);
    if (!best || rank(row) > rank(*best)) best = row;
  }
  if (!best) {
    throw NotFoundError(
        fmt::format("nothing to explain at {}: that takes one nightly of the series before it, and one from then on",
                    Quoted(when.label)));
  }
  return *best;
}

}  // namespace

bool SeriesFilter::Matches(const SeriesInfo& series, const Rules& rules) const {
  const auto fits = [](std::string_view glob, std::string_view name) {
    return glob.empty() || glob == name || GlobMatch(glob, name);
  };
  return fits(rules.CanonicalMetric(metric), series.metric) && fits(backend, series.backend) &&
         fits(testbed, series.testbed) &&
         (fits(scenario, series.scenario) || scenario == ScenarioLabel(series) ||
          scenario == ScenarioLabel({series.scenario, series.backend}));
}

std::vector<SeriesId> SelectSeries(const Snapshot& snapshot, const SeriesFilter& filter) {
  const Catalog& catalog = snapshot.catalog();
  std::vector<SeriesId> selected;
  std::copy_if(catalog.Sorted().begin(), catalog.Sorted().end(), std::back_inserter(selected),
               [&](SeriesId id) { return filter.Matches(catalog[id], snapshot.rules()); });
  const std::string wanted(Trim(fmt::format(
      "{} {}", ScenarioLabel({.scenario = filter.scenario, .backend = filter.backend, .testbed = filter.testbed}),
      filter.metric)));
  if (!selected.empty() || wanted.empty()) return selected;
  std::string advice;
  for (const auto& [asked, field] : {std::pair(&filter.scenario, &Series::scenario),
                                     {&filter.metric, &Series::metric},
                                     {&filter.testbed, &Series::testbed}}) {
    std::set<std::string> names;
    for (const SeriesId id : catalog.Sorted()) names.insert(catalog[id].*field);
    auto meant = ClosestWord(*asked, std::vector(names.begin(), names.end()));
    // People leave out a benchmark's package.
    const std::string& part = *asked;
    const auto holding =
        std::ranges::find_if(names, [&](const auto& name) { return name.find(part) != std::string::npos; });
    if (!meant && holding != names.end()) meant = *holding;
    if (!asked->empty() && meant && meant != *asked) advice += fmt::format("; did you mean {}?", Quoted(*meant));
  }
  throw NotFoundError(
      fmt::format("no series matches {}{}", Quoted(wanted), advice.empty() ? "; `series` lists them" : advice));
}

Explanation Explain(Assessor& assessor, const SeriesFilter& filter, const RangeBound& when) {
  const Snapshot& snapshot = assessor.snapshot();
  Explanation explanation{.row = LargestStep(snapshot, SelectSeries(snapshot, filter), when)};
  Row& row = explanation.row;
  const auto adjacent = assessor.ForGap(snapshot.timeline().IndexFrom(*row.post_place), Detail::kFull);
  std::vector<Row> that_night;
  for (const Row& other : adjacent->rows) {
    if (!other.compared || other.post_place != row.post_place) continue;
    that_night.push_back(other);
    if (other.series == row.series) {
      row = other;
    } else if (other.Moved()) {
      explanation.moved_with.push_back(other);
    }
  }
  SortWorstFirst(explanation.moved_with, snapshot.catalog());
  row.usual_pct = UsualNoiseBefore(snapshot, row.series, *row.post_place);

  const Window* checked = adjacent->WindowOf(row, snapshot.catalog());
  explanation.window =
      checked ? *checked : MakeWindow(snapshot, snapshot.catalog()[row.series].kind, *row.pre_place, *row.post_place);
  explanation.likely = LikelyAmong(snapshot, explanation.window.pulls, {row});
  explanation.confounds = ConfoundsIn(snapshot, explanation.window);
  explanation.deeper = DeeperMoves(snapshot, row);
  std::erase_if(explanation.deeper, [&](const Row& other) { return other.series == row.series; });
  explanation.failures = FailuresBetween(snapshot, *row.post_place, *row.post_place);
  explanation.caveats = CheckCaveats(snapshot, {&explanation.window, 1}, that_night);

  const Column& column = snapshot.timeline()[row.series];
  const size_t post = column.From(*row.post_place);
  explanation.around.assign(column.places().begin() + (post - std::min(post, kPointsEachSide)),
                            column.places().begin() + std::min(column.size(), post + kPointsEachSide));
  const Time ran = snapshot.timeline().Find(*row.post_place)->time;
  if (when.time && FormatDate(ran) != FormatDate(*when.time)) {
    explanation.caveats.emplace_back(NotMeasuredThatDay{*when.time, ran});
  }
  return explanation;
}

}  // namespace nightjar
