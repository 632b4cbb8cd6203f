#include "analysis/judge/series_step.h"

#include <algorithm>
#include <utility>

namespace nightjar {
namespace {

// The first point, from `earliest` on, that no long absence parts from the point `post`.
size_t FirstSinceAbsence(const Snapshot& snapshot, SeriesId id, size_t earliest, size_t post) {
  const SharedArray<Place>& places = snapshot.timeline()[id].places();
  const Schedule& schedule = snapshot.ScheduleOf(id);
  const int max_gap = snapshot.rules().max_gap;
  const size_t last = std::min(post, places.size() - 1);
  // Most series run every night, and need no search.
  const int skipped = schedule.Distance(places[earliest], places[last]) - static_cast<int>(last - earliest);
  if (skipped < max_gap) return earliest;
  size_t first = last;
  while (first > earliest && schedule.Distance(places[first - 1], places[first]) <= max_gap) --first;
  return first;
}

bool UsuallyHasSeveralRuns(const Column& column, size_t pre) {
  constexpr size_t kPointsAsked = 3;
  for (size_t back = 1; back <= std::min(pre, kPointsAsked); ++back) {
    if (column.ReadingsAt(pre - back).empty()) return false;
  }
  return pre > 0;
}

}  // namespace

SeriesStep StepWithin(const Snapshot& snapshot, SeriesId id, Place post, Reach reach) {
  const Column& column = snapshot.timeline()[id];
  const SeriesInfo& series = snapshot.catalog()[id];
  const size_t index = column.From(post);
  if (index == 0) return {.series = id};
  const size_t first = FirstSinceAbsence(snapshot, id, index - std::min<size_t>(index, reach.back), index);
  const size_t count = std::min(column.size(), index + 1 + reach.ahead) - first;
  const bool is_time = series.Unit() == "ns" || (series.rule != nullptr && series.rule->base_unit == "ns");
  SeriesStep step{.values = {column.values().begin() + first, count},
                  .places = {column.places().begin() + first, count},
                  .post = index - first,
                  .better = series.direction == Direction::kHigher ? Direction::kHigher : Direction::kLower,
                  .series = id,
                  .min_change_pct = series.min_change_pct.value_or(snapshot.rules().learned.min_change_pct),
                  .min_change_abs = series.min_change_abs.value_or(0),
                  .time_unit = is_time ? std::string_view(series.Unit()) : std::string_view()};
  if (series.min_change_is_edge) step.min_alarm_pct = std::exchange(step.min_change_pct, series.band->clean);
  if (!column.machines().empty()) step.machines = column.machines().subspan(first, count);
  if (index < column.size() && !UsuallyHasSeveralRuns(column, index - 1)) {
    step.pre_runs = column.ReadingsAt(index - 1);
    step.post_runs = column.ReadingsAt(index);
    // A single rerun of pre may belong to the window before, and then says nothing of this one's morning.
    const bool paired_earlier = index > 1 && !column.ReadingsAt(index - 2).empty();
    if (paired_earlier && step.pre_runs.size() == 2) step.pre_runs = step.pre_runs.first(1);
  }
  return step;
}

}  // namespace nightjar
