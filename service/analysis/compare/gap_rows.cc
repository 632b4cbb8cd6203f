#include "analysis/compare/gap_rows.h"

#include <algorithm>

#include "analysis/judge/bands.h"

namespace nightjar {

GapRows::GapRows(const Snapshot& snapshot, NightlyIndex gap)
    : snapshot_(snapshot),
      timeline_(snapshot.timeline()),
      before_(timeline_.PlaceBefore(gap)),
      after_(timeline_.At(gap).place),
      kinds_(snapshot.rules().kinds.size()) {
  const std::span<const Nightly> earlier = timeline_.Before(gap);
  for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
    if (!timeline_.HasKind(kind)) continue;
    const auto has_kind = [&](const Nightly& nightly) { return nightly.HasKind(kind); };
    const auto last = std::find_if(earlier.rbegin(), earlier.rend(), has_kind);
    if (last != earlier.rend()) kinds_[kind].last_before = last->place;
    kinds_[kind].follows = std::ranges::any_of(timeline_.From(gap), has_kind);
  }
}

std::optional<Row> GapRows::RowOf(SeriesId id) const {
  const SeriesInfo& series = snapshot_.catalog()[id];
  const Column& column = timeline_[id];
  const size_t post = column.From(after_);
  const bool has_post = post < column.size();
  if (post > 0 && has_post && CloseEnough(column.places()[post - 1], column.places()[post])) {
    Row row = CompareValues(id, series, column.values()[post - 1], column.values()[post]);
    row.pre_place = column.places()[post - 1];
    row.post_place = column.places()[post];
    return row;
  }
  // Such a counter is absent whenever all went well.
  if (series.counter != nullptr && series.counter->zero_if_ran) return std::nullopt;
  const KindAround& kind = kinds_[series.kind];
  if (post > 0) {
    const Place pre = column.places()[post - 1];
    Row row{.series = id, .pre_place = pre, .pre = column.values()[post - 1]};
    if (pre == kind.last_before && !kind.follows) {
      FallBack(row, Fallback::kPost, after_);
      return row;
    }
    if (pre == kind.last_before || (series.counter != nullptr && BridgesFrom(series.group, pre))) {
      row.notes.Add(Note::kMissing);
      return row;
    }
  }
  if (!has_post) return std::nullopt;
  Row row{.series = id, .post_place = column.places()[post], .post = column.values()[post]};
  row.notes.Add(Note::kNew);
  if (before_ && !kind.last_before) FallBack(row, Fallback::kPre, *before_);
  return row;
}

std::vector<int> GapRows::AwaitedKinds() const {
  std::vector<int> awaited;
  for (int kind = 0; kind < std::ssize(kinds_); ++kind) {
    const auto& [last_before, follows] = kinds_[kind];
    if (!last_before || follows) continue;
    const int nightlies_since = timeline_.Distance(*last_before, timeline_.Nightlies().back().place);
    if (nightlies_since < snapshot_.rules().await_nightlies) awaited.push_back(kind);
  }
  return awaited;
}

bool GapRows::CloseEnough(Place pre, Place post) const {
  // Neighbours need no search, and nearly all are.
  return (post == after_ && pre == before_) || timeline_.Distance(pre, post) <= snapshot_.rules().max_gap;
}

bool GapRows::BridgesFrom(int group, Place pre) const {
  return CloseEnough(pre, after_) && std::ranges::any_of(snapshot_.catalog().Group(group), [&](SeriesId id) {
           const Column& column = timeline_[id];
           const size_t post = column.From(after_);
           return post > 0 && post < column.size() && column.places()[post - 1] == pre &&
                  CloseEnough(pre, column.places()[post]);
         });
}

void GapRows::FallBack(Row& row, Fallback side, Place primary) const {
  const Rules& rules = snapshot_.rules();
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  row.fallback = side;
  (side == Fallback::kPre ? row.pre_place : row.post_place) = primary;
  const std::string base(rules.BaseName(series.scenario));
  // The last turn is for a twin of the default kind that has no suffix.
  for (size_t kind = 0; kind <= rules.kinds.size(); ++kind) {
    const std::string name = kind < rules.kinds.size() ? base + rules.kinds[kind].suffix : base;
    const auto twin = snapshot_.catalog().Find(name, series.backend, series.metric);
    if (const auto value = twin ? timeline_[*twin].At(primary) : std::nullopt) {
      (side == Fallback::kPre ? row.pre : row.post) = value;
      return row.notes.Add(Note::kCrossKind);
    }
  }
}

}  // namespace nightjar
