#include "analysis/compare/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/compare/noise.h"
#include "analysis/compare/renames.h"
#include "analysis/judge/bands.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/text.h"

namespace nightjar {
namespace {

bool RanBoth(const Schedule& schedule, Place a, Place b) {
  return schedule.Find(a) != nullptr && schedule.Find(b) != nullptr;
}

// Empty for a series that says nothing of these nightlies.
std::optional<Row> DiffRow(const Snapshot& snapshot, SeriesId id, Place a, Place b) {
  const SeriesInfo& series = snapshot.catalog()[id];
  const auto pre = snapshot.timeline()[id].At(a);
  const auto post = snapshot.timeline()[id].At(b);
  if (!post && (!pre || series.retired)) return std::nullopt;
  Row row = pre && post ? CompareValues(id, series, *pre, *post) : Row{.series = id, .pre = pre, .post = post};
  if (!row.compared && series.counter != nullptr && series.counter->zero_if_ran) return std::nullopt;
  if (snapshot.IsMuted(id, b)) {
    MuteRow(row);
  } else if (!row.compared && RanBoth(snapshot.ScheduleOf(id), a, b)) {
    row.notes.Add(pre ? Note::kMissing : Note::kNew);
  }
  row.pre_place = a;
  row.post_place = b;
  return row;
}

}  // namespace

const Nightly& NightlyAt(const Snapshot& snapshot, Place place) {
  if (const Nightly* nightly = snapshot.timeline().Find(place)) return *nightly;
  const NightlyIndex next = snapshot.timeline().IndexFrom(place);
  std::vector<std::string> nearest;
  for (const NightlyIndex index : {next - 1, next}) {
    if (index < NightlyIndex(0) || index >= snapshot.timeline().End()) continue;
    const Nightly& nightly = snapshot.timeline().At(index);
    nearest.push_back(fmt::format("{} ({}, {} {})", snapshot.CommitAt(nightly.place), FormatDate(nightly.time),
                                  Counted(std::abs(nightly.place - place), "commit"),
                                  index < next ? "earlier" : "later"));
  }
  throw NotFoundError(fmt::format("no nightly measured {}; {}", ShortCommit(snapshot.CommitAt(place)),
                                  nearest.empty()
                                      ? "the branch has none at all"
                                      : fmt::format("the nearest measured: {}", fmt::join(nearest, " and "))));
}

Diff CompareNightlies(const Snapshot& snapshot, Place a, Place b) {
  const StageTimer timer(Stage::kCompare);
  NightlyAt(snapshot, a);
  NightlyAt(snapshot, b);
  const Catalog& catalog = snapshot.catalog();
  Diff diff{.a = a, .b = b};
  for (const SeriesId id : catalog.Sorted()) {
    if (const auto row = DiffRow(snapshot, id, a, b)) diff.rows.push_back(*row);
  }
  diff.share_testbed = std::ranges::any_of(snapshot.timeline().Schedules(),
                                           [&](const auto& entry) { return RanBoth(entry.second, a, b); });
  std::vector<Row*> banded;
  for (Row& row : diff.rows) {
    if (!row.compared || !catalog[row.series].band || row.notes.Has(Note::kMuted)) continue;
    ReadWitness(snapshot, row);
    if (row.Moved()) row.usual_pct = UsualNoiseBefore(snapshot, row.series, std::max(a, b));
    banded.push_back(&row);
  }
  Window window = MakeWindow(snapshot, 0, std::min(a, b), std::max(a, b));
  CheckWindow(snapshot, window, banded);
  diff.landed = window;
  diff.caveats = CheckCaveats(snapshot, {&window, 1}, diff.rows);
  SuggestRenames(snapshot, diff.rows, b, diff.caveats);
  if (!diff.share_testbed) diff.caveats.emplace_back(NoSharedTestbed{});
  diff.failures = FailuresBetween(snapshot, b, b);
  for (Failure& failure : diff.failures) {
    failure.preexisting = snapshot.timeline()[failure.series].At(a).value_or(0) != 0;
  }
  if (a != b) {
    for (Failure& failure : FailuresBetween(snapshot, a, a)) diff.failures.push_back(std::move(failure));
  }
  diff.counters_reported = CountersReported(snapshot, b, b);
  return diff;
}

}  // namespace nightjar
