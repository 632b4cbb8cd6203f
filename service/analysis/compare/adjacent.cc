#include "analysis/compare/adjacent.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/compare/noise.h"
#include "analysis/judge/bands.h"
#include "base/stages.h"

namespace nightjar {
namespace {

// The nightlies around a gap, and the rows that they give.
class GapView {
 public:
  GapView(const Project& project, int gap)
      : project_(project),
        nightlies_(project.timeline().Nightlies()),
        gap_(gap),
        place_(nightlies_[gap].place),
        last_before_(project.rules().kinds.size(), -1),
        follows_(project.rules().kinds.size()) {
    for (int kind = 0; kind < std::ssize(follows_); ++kind) {
      if (!project.timeline().HasKind(kind)) continue;
      const auto has_kind = [&](const Nightly& nightly) { return nightly.HasKind(kind); };
      last_before_[kind] =
          static_cast<int>(nightlies_.rend() - std::find_if(nightlies_.rend() - gap, nightlies_.rend(), has_kind)) - 1;
      follows_[kind] = std::any_of(nightlies_.begin() + gap, nightlies_.end(), has_kind);
    }
  }

  std::optional<Row> RowOf(SeriesId id) const {
    const SeriesInfo& series = project_.catalog()[id];
    const Column& column = project_.timeline()[id];
    const size_t post = column.From(place_);
    const bool has_post = post < column.places.size();
    if (post > 0 && has_post && CloseEnough(column.places[post - 1], column.places[post])) {
      Row row = CompareValues(id, series, column.values[post - 1], column.values[post]);
      row.pre_place = column.places[post - 1];
      row.post_place = column.places[post];
      return row;
    }
    // Such a counter is absent whenever all went well.
    if (series.counter != nullptr && series.counter->zero_if_ran) return std::nullopt;
    const int last = last_before_[series.kind];
    if (post > 0 && column.places[post - 1] == nightlies_[last].place) {
      Row row{.series = id, .pre_place = column.places[post - 1], .pre = column.values[post - 1]};
      if (follows_[series.kind]) {
        row.notes.Add(Note::kMissing);
      } else {
        FallBack(row, Fallback::kPost, place_);
      }
      return row;
    }
    if (series.counter != nullptr && post > 0 && BridgesFrom(series.group, column.places[post - 1])) {
      Row row{.series = id, .pre_place = column.places[post - 1], .pre = column.values[post - 1]};
      row.notes.Add(Note::kMissing);
      return row;
    }
    if (!has_post) return std::nullopt;
    Row row{.series = id, .post_place = column.places[post], .post = column.values[post]};
    row.notes.Add(Note::kNew);
    if (gap_ > 0 && last < 0) FallBack(row, Fallback::kPre, nightlies_[gap_ - 1].place);
    return row;
  }

  std::vector<int> AwaitedKinds() const {
    std::vector<int> kinds;
    for (int kind = 0; kind < std::ssize(follows_); ++kind) {
      const auto since = std::ssize(nightlies_) - 1 - last_before_[kind];
      if (last_before_[kind] >= 0 && !follows_[kind] && since < project_.rules().await_nightlies) kinds.push_back(kind);
    }
    return kinds;
  }

 private:
  bool CloseEnough(int pre, int post) const {
    // Neighbours need no search, and nearly all are.
    if (post == place_ && pre == nightlies_[gap_ - 1].place) return true;
    return project_.timeline().CountBefore(post) - project_.timeline().CountBefore(pre) <= project_.rules().max_gap;
  }

  // True if a scenario that skipped the nightlies after `pre` is compared from there.
  bool BridgesFrom(int group, int pre) const {
    return CloseEnough(pre, place_) && std::ranges::any_of(project_.catalog().Group(group), [&](SeriesId id) {
             const Column& column = project_.timeline()[id];
             const size_t post = column.From(place_);
             return post > 0 && post < column.places.size() && column.places[post - 1] == pre &&
                    CloseEnough(pre, column.places[post]);
           });
  }

  // Shows the twin scenario of the primary nightly on the empty side.
  void FallBack(Row& row, Fallback side, int primary) const {
    const Rules& rules = project_.rules();
    const SeriesInfo& series = project_.catalog()[row.series];
    row.fallback = side;
    (side == Fallback::kPre ? row.pre_place : row.post_place) = primary;
    const std::string base(rules.BaseName(series.scenario));
    // The last turn is for a twin of the default kind that has no suffix.
    for (size_t kind = 0; kind <= rules.kinds.size(); ++kind) {
      const std::string name = kind < rules.kinds.size() ? base + rules.kinds[kind].suffix : base;
      const auto twin = project_.catalog().Find(name, series.backend, series.metric);
      if (const auto value = twin ? project_.timeline()[*twin].At(primary) : std::nullopt) {
        (side == Fallback::kPre ? row.pre : row.post) = value;
        return row.notes.Add(Note::kCrossKind);
      }
    }
  }

  const Project& project_;
  const std::vector<Nightly>& nightlies_;
  int gap_;
  int place_;
  std::vector<int> last_before_;  // For each kind, the index of its last nightly before the gap, or -1.
  std::vector<bool> follows_;     // For each kind, whether it has a nightly after the gap.
};

void JudgeWindows(const Project& project, Adjacent& adjacent) {
  std::map<std::tuple<int, int, int>, std::vector<Row*>> by_window;
  for (Row& row : adjacent.rows) {
    const SeriesInfo& series = project.catalog()[row.series];
    if (row.compared && series.band) by_window[{row.post_place, row.pre_place, series.kind}].push_back(&row);
  }
  for (const auto& [key, rows] : by_window) {
    const auto [post, pre, kind] = key;
    Window& window = adjacent.windows.emplace_back(MakeWindow(project, kind, pre, post));
    WeighAgainstNoise(project, rows);
    for (Row* row : rows) ReadWitness(project, *row);
    CheckWindow(project, window, rows);
    std::vector<int> both;
    std::set_union(adjacent.pulls.begin(), adjacent.pulls.end(), window.pulls.begin(), window.pulls.end(),
                   std::back_inserter(both));
    adjacent.pulls = std::move(both);
  }
}

void Tally(const Catalog& catalog, Adjacent& adjacent) {
  for (const Row& row : adjacent.rows) {
    if (!catalog[row.series].Decides()) continue;
    adjacent.judged += IsJudged(row.status) ? 1 : 0;
    adjacent.missing += row.notes.Has(Note::kMissing) ? 1 : 0;
    adjacent.worst = std::max(adjacent.worst, row.status);
    // A counter's own post counts too: a scenario that crashed may have reported nothing else.
    if (row.compared && (catalog[row.series].band || !catalog[row.series].counter->zero_if_ran)) {
      adjacent.last_place = std::max(adjacent.last_place, row.post_place);
    }
  }
}

}  // namespace

const Window* Adjacent::WindowOf(const Row& row, const Catalog& catalog) const {
  const auto found = std::find_if(windows.begin(), windows.end(), [&](const Window& window) {
    return window.pre == row.pre_place && window.post == row.post_place && window.kind == catalog[row.series].kind;
  });
  return found == windows.end() || !row.compared ? nullptr : &*found;
}

Adjacent CompareAdjacent(const Project& project, int gap, Detail detail) {
  const StageTimer timer(Stage::kCompare);
  const Catalog& catalog = project.catalog();
  const std::vector<Nightly>& nightlies = project.timeline().Nightlies();
  if (gap >= std::ssize(nightlies)) return {};

  const GapView view(project, gap);
  Adjacent adjacent{.contained = true, .awaited_kinds = view.AwaitedKinds(), .last_place = nightlies[gap].place};
  const std::vector<SeriesId>& wanted = detail == Detail::kFull ? catalog.Sorted() : catalog.SortedDeciding();
  adjacent.rows.reserve(wanted.size());
  for (const SeriesId id : wanted) {
    if (const auto row = view.RowOf(id)) adjacent.rows.push_back(*row);
  }
  JudgeWindows(project, adjacent);
  Tally(catalog, adjacent);
  adjacent.failures = FailuresBetween(project, nightlies[gap].place, adjacent.last_place);
  adjacent.baseline_failures = ClearedFailures(project, nightlies[gap].place, adjacent.last_place);
  adjacent.counters_reported = CountersReported(project, nightlies[gap].place, adjacent.last_place);
  adjacent.warnings = AdjacentCaveats(project, adjacent);
  if (detail == Detail::kSummary) {
    std::erase_if(adjacent.rows, [](const Row& row) { return !row.Moved() && !row.notes.Has(Note::kMissing); });
    adjacent.rows.shrink_to_fit();
  }
  return adjacent;
}

}  // namespace nightjar
