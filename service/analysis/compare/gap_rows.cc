#include "analysis/compare/gap_rows.h"

#include <algorithm>

#include "analysis/history/measured_series.h"
#include "analysis/judge/bands.h"

namespace nightjar {

GapRows::GapRows(const Snapshot& snapshot, NightlyIndex gap)
    : snapshot_(snapshot), timeline_(snapshot.timeline()), end_(timeline_.At(gap).place) {
  const Rules& rules = snapshot.rules();
  for (const auto& [testbed, schedule] : timeline_.Schedules()) {
    const std::span<const TestbedNightly> earlier = schedule.Before(end_);
    const std::span<const TestbedNightly> later = schedule.From(end_);
    const int remembered = std::max(rules.max_gap, rules.await_nightlies);
    if (later.empty() && timeline_.Elapsed(earlier.back().place, end_) > remembered) continue;
    TestbedAround& around = testbeds_[testbed];
    around = {&schedule, schedule.PlaceBefore(end_), later.empty() ? end_ : later.front().place};
    around.kinds.resize(rules.kinds.size());
    for (int kind = 0; kind < std::ssize(around.kinds); ++kind) {
      if (!schedule.HasKind(kind)) continue;
      const auto has_kind = [&](const TestbedNightly& nightly) { return nightly.HasKind(kind); };
      const auto last = std::find_if(earlier.rbegin(), earlier.rend(), has_kind);
      if (last != earlier.rend()) around.kinds[kind].last_before = last->place;
      around.kinds[kind].follows = std::ranges::any_of(later, has_kind);
    }
  }
}

std::vector<SeriesId> GapRows::Concerned(const SeriesList& series) const {
  const auto reach = static_cast<size_t>(snapshot_.rules().max_gap);
  std::vector<const Nightly*> read;
  const auto add = [&](std::span<const TestbedNightly> nightlies) {
    for (const TestbedNightly& nightly : nightlies) read.push_back(timeline_.Find(nightly.place));
  };
  for (const auto& [testbed, around] : testbeds_) {
    const std::span<const TestbedNightly> earlier = around.schedule->Before(end_);
    const std::span<const TestbedNightly> later = around.schedule->From(end_);
    add(later.first(std::min(reach, later.size())));
    // A counter can be missing from a scenario that is bridged.
    if (!snapshot_.catalog().SortedCounters().empty()) add(earlier.last(std::min(reach, earlier.size())));
    for (const KindAround& kind : around.kinds) {
      if (kind.last_before) read.push_back(timeline_.Find(*kind.last_before));
    }
  }
  return SeriesMaybeIn(series, read);
}

std::optional<Row> GapRows::RowOf(SeriesId id) const {
  const SeriesInfo& series = snapshot_.catalog()[id];
  // Most projects have one testbed, and this runs for every series of every gap.
  const auto found = snapshot_.catalog().HasTestbeds() ? testbeds_.find(series.testbed) : testbeds_.begin();
  if (found == testbeds_.end()) return std::nullopt;
  const TestbedAround& around = found->second;
  const Column& column = timeline_[id];
  const size_t post = column.From(end_);
  const bool has_post = post < column.size();
  if (post > 0 && has_post && CloseEnough(around, column.places()[post - 1], column.places()[post])) {
    Row row = CompareValues(id, series, column.values()[post - 1], column.values()[post]);
    row.pre_place = column.places()[post - 1];
    row.post_place = column.places()[post];
    if (series.mute && snapshot_.IsMuted(id, *row.post_place)) MuteRow(row);
    return row;
  }
  // Such a counter is absent whenever all went well.
  if (series.counter != nullptr && series.counter->zero_if_ran) return std::nullopt;
  if (post > 0 && !series.retired) {
    if (const auto row = RowWithoutPost(around, id, post - 1)) return row;
  }
  if (!has_post || around.schedule->Distance(end_, column.places()[post]) >= snapshot_.rules().max_gap) {
    return std::nullopt;
  }
  Row row{.series = id, .post_place = column.places()[post], .post = column.values()[post]};
  row.notes.Add(Note::kNew);
  if (around.before && !around.kinds[series.kind].last_before) FallBack(row, Fallback::kPre, *around.before);
  return row;
}

std::optional<Row> GapRows::RowWithoutPost(const TestbedAround& around, SeriesId id, size_t point) const {
  const SeriesInfo& series = snapshot_.catalog()[id];
  const KindAround& kind = around.kinds[series.kind];
  const Place pre = timeline_[id].places()[point];
  Row row{.series = id, .pre_place = pre, .pre = timeline_[id].values()[point]};
  if (pre == kind.last_before && !kind.follows) {
    FallBack(row, Fallback::kPost, around.after);
  } else if (pre == kind.last_before || (series.counter != nullptr && BridgesFrom(around, series.group, pre))) {
    row.notes.Add(snapshot_.IsMuted(id, around.after) ? Note::kMuted : Note::kMissing);
  } else {
    return std::nullopt;
  }
  return row;
}

std::vector<TestbedKind> GapRows::AwaitedKinds() const {
  std::vector<TestbedKind> awaited;
  for (const auto& [testbed, around] : testbeds_) {
    for (int kind = 0; kind < std::ssize(around.kinds); ++kind) {
      const auto& [last_before, follows] = around.kinds[kind];
      if (!last_before || follows) continue;
      const int nightlies_since = timeline_.Elapsed(*last_before, timeline_.Nightlies().back().place);
      if (nightlies_since < snapshot_.rules().await_nightlies && !IsRetired({testbed, kind}, *last_before)) {
        awaited.push_back({testbed, kind});
      }
    }
  }
  return awaited;
}

// True if all the series that it had in its last nightly are.
bool GapRows::IsRetired(const TestbedKind& one, Place last) const {
  if (snapshot_.rules().series.empty()) return false;
  return std::ranges::none_of(
      SeriesMaybeBetween(snapshot_.catalog().Sorted(), timeline_, last, last), [&](SeriesId id) {
        const SeriesInfo& series = snapshot_.catalog()[id];
        return !series.retired && series.kind == one.kind && series.testbed == one.testbed && timeline_[id].At(last);
      });
}

std::map<std::string, Place> GapRows::FirstPlaces() const {
  std::map<std::string, Place> places;
  for (const auto& [testbed, around] : testbeds_) places[testbed] = around.before ? around.after : end_;
  return places;
}

bool GapRows::CloseEnough(const TestbedAround& around, Place pre, Place post) const {
  // Neighbours need no search, and nearly all are.
  return (post == around.after && pre == around.before) ||
         around.schedule->Distance(pre, post) <= snapshot_.rules().max_gap;
}

bool GapRows::BridgesFrom(const TestbedAround& around, int group, Place pre) const {
  return CloseEnough(around, pre, around.after) &&
         std::ranges::any_of(snapshot_.catalog().Group(group), [&](SeriesId id) {
           const Column& column = timeline_[id];
           const size_t post = column.From(end_);
           return post > 0 && post < column.size() && column.places()[post - 1] == pre &&
                  CloseEnough(around, pre, column.places()[post]);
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
    const auto twin = snapshot_.catalog().Find(name, series.backend, series.metric, series.testbed);
    if (const auto value = twin ? timeline_[*twin].At(primary) : std::nullopt) {
      (side == Fallback::kPre ? row.pre : row.post) = value;
      return row.notes.Add(Note::kCrossKind);
    }
  }
}

}  // namespace nightjar
