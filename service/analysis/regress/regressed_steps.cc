#include "analysis/regress/regressed_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/judge/bands.h"
#include "analysis/regress/probes.h"

namespace nightjar {
namespace {

constexpr size_t kPostDigitsInId = 8;
constexpr size_t kPreDigitsInId = 4;

using TwinKey = std::tuple<std::string_view, std::string_view, std::string_view>;

TwinKey TwinKeyOf(const Rules& rules, const Series& series) {
  return {rules.BaseName(series.scenario), series.backend, series.metric};
}

// A row's window as it was before any probe: the two scheduled nightlies around it.
struct ScheduledWindow {
  Time first_run = 0;  // Of post.
  Place post;
  Place pre;

  auto operator<=>(const ScheduledWindow&) const = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
};

ScheduledWindow ScheduledWindowOf(const Snapshot& snapshot, const Row& row) {
  const SearchSpan span = SpanAround(snapshot, row);
  const Column& column = snapshot.timeline()[row.series];
  const Place post = column.places()[span.last];
  const Time time = snapshot.ScheduleOf(row.series).Find(post)->kind_times[snapshot.catalog()[row.series].kind];
  return {time, post, column.places()[span.first]};
}

// By post, then pre.
using RowsByWindow = std::map<std::pair<Place, Place>, std::vector<Row>>;

// Widens a stretch of gaps until it holds the scheduled window of each of its rows. Windows that overlap share a gap,
// so that finds all of them.
RowsByWindow GatherRows(const Snapshot& snapshot, const GapReader& read_gap, NightlyIndex start) {
  NightlyIndex first = start;
  NightlyIndex last = start;
  const Timeline& timeline = snapshot.timeline();
  RowsByWindow rows;
  const auto read = [&](NightlyIndex gap) {
    const auto adjacent = read_gap(gap);
    for (const Row& row : adjacent->flagged) {
      if (row.status != Status::kRegression) break;
      const ScheduledWindow window = ScheduledWindowOf(snapshot, row);
      first = std::min(first, timeline.IndexFrom(window.pre + 1));
      last = std::max(last, timeline.IndexFrom(window.post));
      if (row.post_place == timeline.At(gap).place) rows[{*row.post_place, *row.pre_place}].push_back(row);
    }
  };
  NightlyIndex first_read = first;
  NightlyIndex last_read = first;
  read(first);
  while (first < first_read || last_read < last) {
    read(first < first_read ? --first_read : ++last_read);
  }
  return rows;
}

bool ShowsSameStep(const Snapshot& snapshot, const Regression& step, const std::vector<Row>& rows) {
  if (std::max(step.pre, rows.front().pre_place) >= std::min(step.post, rows.front().post_place)) return false;
  const auto key_of = [&](const Row& row) { return TwinKeyOf(snapshot.rules(), snapshot.catalog()[row.series]); };
  std::set<TwinKey> keys;
  for (const Row& row : step.all_rows) keys.insert(key_of(row));
  return std::ranges::any_of(rows, [&](const Row& row) { return keys.contains(key_of(row)); });
}

std::vector<Regression> JoinTwins(const Snapshot& snapshot, const RowsByWindow& windows) {
  std::vector<Regression> steps;
  for (const auto& entry : windows) {
    const std::vector<Row>& rows = entry.second;
    auto step = std::ranges::find_if(steps, [&](const Regression& one) { return ShowsSameStep(snapshot, one, rows); });
    if (step == steps.end()) step = steps.insert(step, {.post = rows.front().post_place});
    step->pre = std::max(step->pre, rows.front().pre_place);
    step->all_rows.insert(step->all_rows.end(), rows.begin(), rows.end());
  }
  return steps;
}

// Post's commit. Several windows may end there, so one that does not begin at the nightly before has pre's too.
std::string IdOf(const Snapshot& snapshot, const ScheduledWindow& window) {
  const Timeline& timeline = snapshot.timeline();
  NightlyIndex before = timeline.IndexFrom(window.post) - 1;
  // What was measured since, as a probe or by another kind or testbed, must not change the id.
  while (timeline.At(before).place > window.pre && timeline.At(before).time > window.first_run) --before;
  std::string id = snapshot.CommitAt(window.post).substr(0, kPostDigitsInId);
  if (timeline.At(before).place != window.pre) id += "-" + snapshot.CommitAt(window.pre).substr(0, kPreDigitsInId);
  return id;
}

void NameSteps(const Snapshot& snapshot, std::vector<Regression>& steps) {
  const Catalog& catalog = snapshot.catalog();
  const auto before = [&](SeriesId a, SeriesId b) { return catalog.Before(a, b); };
  const auto first_series = [&](const Regression& step) {
    return std::ranges::min_element(step.all_rows, before, &Row::series)->series;
  };
  // Probes may split one window into several steps. Further probes move those, but leave the order of their series.
  std::ranges::stable_sort(steps, before, first_series);
  std::map<std::string, int> uses;
  for (Regression& step : steps) {
    std::set<ScheduledWindow> windows;
    for (const Row& row : step.all_rows) windows.insert(ScheduledWindowOf(snapshot, row));
    std::set<std::string> taken;
    for (const ScheduledWindow& window : windows) {
      const std::string id = IdOf(snapshot, window);
      if (!taken.insert(id).second) continue;
      const int use = ++uses[id];
      step.aliases.push_back(use == 1 ? id : fmt::format("{}-{}", id, use));
    }
    step.id = step.aliases.front();
    step.aliases.erase(step.aliases.begin());
    step.first_shown = windows.begin()->post;
  }
}

}  // namespace

bool AreTwins(const Rules& rules, const Series& a, const Series& b) {
  return TwinKeyOf(rules, a) == TwinKeyOf(rules, b);
}

std::pair<Place, Place> WidestWindow(const Regression& step) {
  return {*std::ranges::min_element(step.all_rows, {}, &Row::pre_place)->pre_place,
          *std::ranges::max_element(step.all_rows, {}, &Row::post_place)->post_place};
}

std::vector<Regression> FindStepsAround(const Snapshot& snapshot, const GapReader& read_gap, NightlyIndex gap) {
  std::vector<Regression> steps = JoinTwins(snapshot, GatherRows(snapshot, read_gap, gap));
  NameSteps(snapshot, steps);
  for (Regression& step : steps) SortWorstFirst(step.all_rows, snapshot.catalog());
  return steps;
}

}  // namespace nightjar
