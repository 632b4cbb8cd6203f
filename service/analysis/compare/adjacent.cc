#include "analysis/compare/adjacent.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/compare/counters.h"
#include "analysis/compare/noise.h"
#include "analysis/compare/renames.h"
#include "analysis/judge/bands.h"
#include "base/stages.h"

namespace nightjar {
namespace {

// No comment has room for more.
constexpr size_t kMostDeeperRows = 256;
// Series that began after all of a gap's windows say nothing of it, and a suite may bring thousands each week.
constexpr size_t kMostLaterRows = 200;

// The series that begin after the nightly that ends a gap, each with its first place.
using LaterSeries = std::vector<std::pair<Place, SeriesId>>;

// Adds the gap's rows, and sets those of later series aside.
LaterSeries ReadRows(const GapRows& around, const SeriesList& wanted, Place after, std::vector<Row>& rows) {
  const std::vector<SeriesId> concerned = around.Concerned(wanted);
  LaterSeries later;
  rows.reserve(concerned.size());
  for (const SeriesId id : concerned) {
    const std::optional<Row> row = around.RowOf(id);
    if (!row) continue;
    if (row->notes.Has(Note::kNew) && row->fallback == Fallback::kNone && row->post_place > after) {
      later.emplace_back(*row->post_place, id);
    } else {
      rows.push_back(*row);
    }
  }
  return later;
}

// Adds those that began within the gap's windows and, in full detail, the first few of the rest.
void AddLaterRows(const Catalog& catalog, const GapRows& around, LaterSeries later, Detail detail, Adjacent& adjacent) {
  const auto is_beyond = [&](const auto& one) { return one.first > adjacent.last_place; };
  if (detail == Detail::kSummary) std::erase_if(later, is_beyond);
  const size_t beyond = std::ranges::count_if(later, is_beyond);
  if (beyond > kMostLaterRows) {
    std::ranges::stable_sort(later, {}, &LaterSeries::value_type::first);
    adjacent.rows_left_out = static_cast<int>(beyond - kMostLaterRows);
    later.resize(later.size() - adjacent.rows_left_out);
  }
  std::vector<Row>& rows = adjacent.rows;
  const auto before = [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); };
  const auto first_later = std::ssize(rows);
  for (const auto& one : later) rows.push_back(*around.RowOf(one.second));
  std::sort(rows.begin() + first_later, rows.end(), before);
  std::inplace_merge(rows.begin(), rows.begin() + first_later, rows.end(), before);
}

Highlights PickHighlights(const Snapshot& snapshot, const Adjacent& adjacent) {
  const Catalog& catalog = snapshot.catalog();
  // A series that first appears after the windows would change a report for ever.
  const auto unjudged = [&](const Row& row) {
    const bool awaited = row.fallback == Fallback::kPost && !adjacent.awaited_kinds.empty();
    if (row.notes.Has(Note::kMuted)) return true;
    return !row.compared && catalog[row.series].Decides() && row.post_place <= adjacent.last_place && !awaited;
  };
  return {.deeper = DeeperMovesOfFlagged(snapshot, adjacent.flagged, kMostDeeperRows),
          .improved = ImprovedRows(catalog, adjacent.rows),
          .unjudged = WorstWhere(catalog, adjacent.rows, unjudged),
          .unchanged = LargestCleanMoves(catalog, adjacent.rows),
          .unchanged_count = static_cast<int>(std::ranges::count_if(adjacent.rows, &Row::Unchanged))};
}

void JudgeWindows(SuiteRecord& record, const Judge& judge, Adjacent& adjacent) {
  const Snapshot& snapshot = record.snapshot();
  using Key = std::tuple<Place, Place, int, std::string_view>;
  std::map<Key, std::vector<Row*>> by_window;
  auto current = by_window.end();
  for (Row& row : adjacent.rows) {
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (!row.compared || !series.band || row.notes.Has(Note::kMuted)) continue;
    // Most rows are in the window of the row before.
    const Key key{*row.post_place, *row.pre_place, series.kind, series.testbed};
    if (current == by_window.end() || current->first != key) current = by_window.try_emplace(key).first;
    current->second.push_back(&row);
  }
  for (const auto& [key, rows] : by_window) {
    const auto [post, pre, kind, testbed] = key;
    Window& window = adjacent.windows.emplace_back(MakeWindow(snapshot, kind, pre, post));
    window.testbed = testbed;
    WeighAgainstNoise(record, judge, rows);
    for (Row* row : rows) ReadWitness(snapshot, *row);
    CheckWindow(snapshot, window, rows);
    adjacent.landed.Join(window);
  }
}

// For each testbed, its last nightly that speaks for the gap.
using LastPlaces = std::map<std::string, Place>;

void Tally(const Catalog& catalog, Adjacent& adjacent, LastPlaces& last_places) {
  for (const Row& row : adjacent.rows) {
    const SeriesInfo& series = catalog[row.series];
    if (!series.Decides()) continue;
    const bool missing = row.notes.Has(Note::kMissing);
    adjacent.judged += IsJudged(row.status) ? 1 : 0;
    adjacent.missing += missing ? 1 : 0;
    adjacent.muted += row.notes.Has(Note::kMuted) ? 1 : 0;
    adjacent.counters_missing = adjacent.counters_missing || (missing && series.counter != nullptr);
    adjacent.worst = std::max(adjacent.worst, row.status);
    // A counter's own post counts too: a scenario that crashed may have reported nothing else.
    if (row.compared && (series.band || !series.counter->zero_if_ran)) {
      Place& last = catalog.HasTestbeds() ? last_places.at(series.testbed) : last_places.begin()->second;
      last = std::max(last, *row.post_place);
    }
  }
  for (const auto& [testbed, last] : last_places) adjacent.last_place = std::max(*adjacent.last_place, last);
}

// The wait that ends first leads. A series that has stopped, or runs rarely, keeps no PR open for ever.
void SumUpWaits(const Snapshot& snapshot, NightlyIndex gap, Adjacent& adjacent) {
  const Timeline& timeline = snapshot.timeline();
  const int waited = timeline.Elapsed(timeline.At(gap).place, timeline.Nightlies().back().place);
  const bool given_up = waited >= std::max(snapshot.rules().max_gap, snapshot.rules().await_nightlies);
  for (Row& row : adjacent.rows) {
    // A check may have settled it since.
    if (given_up || row.status != Status::kWatch || row.notes.Has(Note::kConfound)) row.wait.reset();
    if (row.wait && (!adjacent.wait || row.wait->nightlies < adjacent.wait->nightlies)) adjacent.wait = row.wait;
  }
}

bool NothingIsBanded(const Snapshot& snapshot, const GapRows& around, Place after, const Adjacent& adjacent) {
  const Catalog& catalog = snapshot.catalog();
  const auto banded = [&](const Row& row) { return catalog[row.series].band && row.post_place <= adjacent.last_place; };
  const auto only_shown = [&](SeriesId id) { return !catalog[id].Decides() && NightliesJudge(snapshot, id, after); };
  return std::ranges::none_of(adjacent.rows, banded) &&
         std::ranges::any_of(around.Concerned(catalog.Sorted()), only_shown);
}

void FindLeadingWindows(const Catalog& catalog, Adjacent& adjacent) {
  std::vector<size_t>& leading = adjacent.leading_windows;
  for (const Row& row : adjacent.flagged) {
    const size_t index = adjacent.WindowOf(row, catalog) - adjacent.windows.data();
    if (std::ranges::count(leading, index) == 0) leading.push_back(index);
  }
  for (size_t index = 0; adjacent.flagged.empty() && index < adjacent.windows.size(); ++index) leading.push_back(index);
  for (const size_t index : leading) adjacent.landed_in_leading.Join(adjacent.windows[index]);
}

void ReadCounters(const Snapshot& snapshot, NightlyIndex gap, const LastPlaces& last_places, Adjacent& adjacent) {
  const Place first = snapshot.timeline().At(gap).place;
  adjacent.failures = FailuresBetween(snapshot, first, *adjacent.last_place);
  // A testbed that runs seldom must not bring in the later failures of one that runs often.
  std::erase_if(adjacent.failures, [&](const Failure& failure) {
    return snapshot.line().Find(failure.commit).place > last_places.at(snapshot.catalog()[failure.series].testbed);
  });
  adjacent.counters_reported = CountersReported(snapshot, first, *adjacent.last_place);
  std::set<SeriesId> seen;
  for (const Failure& failure : adjacent.failures) {
    // A counter that goes on failing was not caused by what landed after its first failure.
    if (!failure.IsNew() || !seen.insert(failure.series).second) continue;
    adjacent.landed_with_failures.Join(LandedBefore(snapshot, failure, snapshot.timeline().PlaceBefore(gap)));
  }
  SeriesCaveat cleared{SeriesCaveat::Kind::kFailedInBaseline};
  for (const Failure& failure : ClearedFailures(snapshot, first, *adjacent.last_place)) {
    cleared.series.push_back(failure.series);
  }
  if (!cleared.series.empty()) adjacent.caveats.emplace_back(std::move(cleared));
}

void NoteUnjudgedKinds(const Snapshot& snapshot, Adjacent& adjacent) {
  using Reason = UnjudgedKind::Reason;
  std::set<TestbedKind> noted(adjacent.awaited_kinds.begin(), adjacent.awaited_kinds.end());
  for (const auto& [testbed, kind] : noted) {
    adjacent.caveats.emplace_back(UnjudgedKind{Reason::kAwaited, kind, testbed});
  }
  for (const Row& row : adjacent.rows) {
    if (row.fallback == Fallback::kNone || row.post_place > adjacent.last_place) continue;
    const SeriesInfo& series = snapshot.catalog()[row.series];
    if (!series.band || !noted.insert({series.testbed, series.kind}).second) continue;
    const Reason reason = row.fallback == Fallback::kPre ? Reason::kNoneBefore : Reason::kNoneAfter;
    adjacent.caveats.emplace_back(UnjudgedKind{reason, series.kind, series.testbed});
  }
}

void NoteUnjudgedMoves(const Snapshot& snapshot, const GapRows& around, Place post, Adjacent& adjacent) {
  if (auto rises = FindWarningRises(snapshot, around); !rises.rows.empty()) {
    adjacent.caveats.emplace_back(std::move(rises));
  }
  if (auto returned = FindReturnedWorse(snapshot, adjacent.rows, post); !returned.rows.empty()) {
    adjacent.caveats.emplace_back(std::move(returned));
  }
  if (auto uneven = FindUnevenSamples(snapshot, adjacent.rows); !uneven.series.empty()) {
    adjacent.caveats.emplace_back(std::move(uneven));
  }
}

}  // namespace

const Window* Adjacent::WindowOf(const Row& row, const Catalog& catalog) const {
  const auto found =
      std::ranges::find_if(windows, [&](const Window& window) { return window.Holds(row, catalog[row.series]); });
  return found == windows.end() || row.notes.Has(Note::kMuted) ? nullptr : &*found;
}

bool NightliesJudge(const Snapshot& snapshot, SeriesId id, Place place) {
  const Column& column = snapshot.timeline()[id];
  const size_t post = column.From(place);
  return post > 0 && post < column.size() &&
         snapshot.ScheduleOf(id).Distance(column.places()[post - 1], column.places()[post]) <= snapshot.rules().max_gap;
}

std::vector<Row> OpenOwnRegressions(const Snapshot& snapshot, const PlacedPull& pull, const Isolated& isolated) {
  return WorstWhere(snapshot.catalog(), isolated.flagged, [&](const Row& row) {
    return row.status == Status::kRegression && !(pull.Mapped() && NightliesJudge(snapshot, row.series, pull.place()));
  });
}

Adjacent CompareAdjacent(SuiteRecord& record, const Judge& judge, NightlyIndex gap, Detail detail) {
  const StageTimer timer(Stage::kCompare);
  const Snapshot& snapshot = record.snapshot();
  if (gap >= snapshot.timeline().End()) return {};
  const Catalog& catalog = snapshot.catalog();
  const Place after = snapshot.timeline().At(gap).place;
  const GapRows around(snapshot, gap);
  Adjacent adjacent{.awaited_kinds = around.AwaitedKinds(), .last_place = after};
  const SeriesList& wanted = detail == Detail::kFull ? catalog.Sorted() : catalog.SortedDeciding();
  LaterSeries later = ReadRows(around, wanted, after, adjacent.rows);

  JudgeWindows(record, judge, adjacent);
  SumUpWaits(snapshot, gap, adjacent);
  LastPlaces last_places = around.FirstPlaces();
  Tally(catalog, adjacent, last_places);
  AddLaterRows(catalog, around, std::move(later), detail, adjacent);
  adjacent.nothing_banded = NothingIsBanded(snapshot, around, after, adjacent);
  adjacent.flagged = FlaggedRows(catalog, adjacent.rows);
  FindLeadingWindows(catalog, adjacent);
  adjacent.likely = LikelyAmong(snapshot, adjacent.landed.pulls, adjacent.flagged);
  adjacent.caveats = CheckCaveats(snapshot, adjacent.windows, adjacent.rows);
  if (adjacent.missing > 0) SuggestRenames(snapshot, adjacent.rows, *adjacent.last_place, adjacent.caveats);
  ReadCounters(snapshot, gap, last_places, adjacent);
  NoteUnjudgedKinds(snapshot, adjacent);
  NoteUnjudgedMoves(snapshot, around, after, adjacent);

  if (detail == Detail::kFull) {
    adjacent.highlights = PickHighlights(snapshot, adjacent);
  } else {
    std::erase_if(adjacent.rows, [](const Row& row) { return !row.Moved() && !row.notes.Has(Note::kMissing); });
    adjacent.rows.shrink_to_fit();
  }
  return adjacent;
}

}  // namespace nightjar
