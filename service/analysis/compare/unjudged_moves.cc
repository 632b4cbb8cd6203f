#include "analysis/compare/unjudged_moves.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/compare/noise.h"
#include "analysis/history/reduction.h"
#include "analysis/judge/bands.h"

namespace nightjar {
namespace {

// A rise is far beyond the noise at this many times the usual nightly change.
constexpr double kFarBeyondUsual = 3;
// Fewer or rarer bad samples are the outliers that a median is there to ignore.
constexpr int kLeastBadSamples = 2;
constexpr double kLeastBadShare = 0.2;
// A nightly is uneven if its samples scatter by this share of their median,
constexpr double kLeastSpreadShare = 0.1;
// and by this many times as much as in any of so many nightlies before.
constexpr double kTimesEarlierSpread = 2;
constexpr size_t kEarlierNightlies = 30;

double SpreadShare(const Point& point) { return point.value > 0 ? point.spread.value_or(0) / point.value : 0; }

bool ScattersAsNeverBefore(const Column& column, Place post) {
  const size_t index = column.From(post);
  const double spread = SpreadShare(column.PointAt(index));
  if (spread < kLeastSpreadShare) return false;
  bool compared = false;
  for (size_t back = 1; back <= std::min(index, kEarlierNightlies); ++back) {
    const Point earlier = column.PointAt(index - back);
    if (kTimesEarlierSpread * SpreadShare(earlier) > spread) return false;
    compared = compared || earlier.spread;
  }
  return compared;
}

}  // namespace

WarningRises FindWarningRises(const Snapshot& snapshot, const GapRows& around) {
  WarningRises rises;
  for (const SeriesId id : around.Concerned(snapshot.catalog().SortedWarning())) {
    const SeriesInfo& series = snapshot.catalog()[id];
    std::optional<Row> row = series.Decides() ? std::nullopt : around.RowOf(id);
    if (!row || !row->delta_pct || row->notes.Has(Note::kMuted)) continue;
    const double rise_pct = Rounded(*row->delta_pct);
    if (rise_pct <= *series.rule->warn_pct) continue;
    row->usual_pct = UsualNoiseBefore(snapshot, id, *row->post_place);
    if (rise_pct > kFarBeyondUsual * row->usual_pct.value_or(0)) rises.rows.push_back(*row);
  }
  return rises;
}

ReturnedWorse FindReturnedWorse(const Snapshot& snapshot, std::span<const Row> rows, Place post) {
  ReturnedWorse returned;
  for (const Row& row : rows) {
    if (!row.notes.Has(Note::kNew) || row.post_place != post) continue;
    const Column& column = snapshot.timeline()[row.series];
    const size_t index = column.From(post);
    if (index == 0 || snapshot.IsMuted(row.series, post)) continue;
    Row since = CompareValues(row.series, snapshot.catalog()[row.series], column.values()[index - 1], *row.post);
    since.pre_place = column.places()[index - 1];
    since.post_place = post;
    if (since.status == Status::kRegression) returned.rows.push_back(since);
  }
  return returned;
}

UnevenSamples FindUnevenSamples(const Snapshot& snapshot, std::span<const Row> rows) {
  const Timeline& timeline = snapshot.timeline();
  std::map<Place, std::map<SeriesId, UnevenSeries>> suspects;
  for (const Row& row : rows) {
    if (row.status == Status::kClean && row.compared && ScattersAsNeverBefore(timeline[row.series], *row.post_place)) {
      suspects[*row.post_place][row.series] = {.series = row.series, .median = *row.post, .worst = *row.post};
    }
  }
  UnevenSamples uneven;
  for (auto& [place, by_series] : suspects) {
    const std::vector<SharedRun>& runs = timeline.Find(place)->runs;
    for (const auto& [run, sample] : DistinctSamples(runs)) {
      const auto found = by_series.find(sample.series);
      if (found == by_series.end()) continue;
      // Another machine's samples are no part of the value.
      const Column& column = timeline[sample.series];
      if (KeyOfMachine(run->machine) != column.PointAt(column.From(place)).machine) continue;
      UnevenSeries& one = found->second;
      const SeriesInfo& series = snapshot.catalog()[sample.series];
      ++one.samples;
      if (CompareValues(sample.series, series, one.median, sample.value).status != Status::kRegression) continue;
      ++one.bad_samples;
      if (std::abs(sample.value - one.median) > std::abs(one.worst - one.median)) one.worst = sample.value;
    }
    for (const auto& [id, one] : by_series) {
      if (one.bad_samples >= kLeastBadSamples && one.bad_samples >= kLeastBadShare * one.samples) {
        uneven.series.push_back(one);
      }
    }
  }
  std::ranges::sort(uneven.series, [&](const UnevenSeries& a, const UnevenSeries& b) {
    return snapshot.catalog().Before(a.series, b.series);
  });
  return uneven;
}

}  // namespace nightjar
