#include "analysis/compare/counters.h"

#include <algorithm>

#include "analysis/history/measured_series.h"

namespace nightjar {
namespace {

std::vector<SeriesId> CountersBetween(const Snapshot& snapshot, Place first, Place last) {
  return SeriesMaybeBetween(snapshot.catalog().SortedCounters(), snapshot.timeline(), first, last);
}

}  // namespace

CounterReading ReadingBefore(const Snapshot& snapshot, SeriesId id, Place place) {
  const auto last_point = [&](SeriesId of) {
    const Column& column = snapshot.timeline()[of];
    const size_t next = column.From(place);
    return next == 0 ? CounterReading{} : CounterReading{column.places()[next - 1], column.values()[next - 1]};
  };
  CounterReading reading = last_point(id);
  const SeriesInfo& series = snapshot.catalog()[id];
  if (!series.counter->zero_if_ran) return reading;
  bool measured = false;
  for (const SeriesId sibling : snapshot.catalog().Group(series.group)) {
    const std::optional<Place> ran = last_point(sibling).place;
    if (ran > reading.place) reading = {ran, 0};
    measured = measured || (ran && snapshot.catalog()[sibling].counter == nullptr);
  }
  if (measured || reading.value == 0) return reading;
  // A scenario such as a package that failed to build has no result to show that it is mended.
  const TestbedNightly* previous = snapshot.ScheduleOf(id).PreviousOfKind(place, series.kind);
  return previous != nullptr && previous->place > reading.place ? CounterReading{previous->place, 0} : reading;
}

std::vector<Failure> FailuresBetween(const Snapshot& snapshot, Place first, Place last) {
  std::vector<std::pair<Place, Failure>> found;
  for (const SeriesId id : CountersBetween(snapshot, first, last)) {
    const Column& column = snapshot.timeline()[id];
    std::optional<Place> zero_at;
    for (size_t i = column.From(first); i < column.size() && column.places()[i] <= last; ++i) {
      if (column.values()[i] == 0) continue;
      const Place place = column.places()[i];
      const CounterReading previous = ReadingBefore(snapshot, id, place);
      if (previous.place >= first && previous.value == 0) zero_at = previous.place;
      const bool preexisting = ReadingBefore(snapshot, id, first).value != 0;
      found.emplace_back(place, Failure{id, snapshot.CommitAt(place), column.values()[i], preexisting, false, zero_at});
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Failure> failures;
  failures.reserve(found.size());
  for (auto& entry : found) failures.push_back(std::move(entry.second));
  return failures;
}

std::vector<Failure> ClearedFailures(const Snapshot& snapshot, Place first, Place last) {
  const Timeline& timeline = snapshot.timeline();
  std::vector<Failure> cleared;
  const Place earliest = timeline.EarliestReaching(first, snapshot.rules().max_gap);
  for (const SeriesId id : CountersBetween(snapshot, earliest, first)) {
    const CounterReading pre = ReadingBefore(snapshot, id, first);
    if (pre.value == 0 || snapshot.ScheduleOf(id).Distance(*pre.place, first) > snapshot.rules().max_gap) {
      continue;
    }
    const Column& column = timeline[id];
    const bool again =
        std::any_of(column.values().begin() + column.From(first), column.values().begin() + column.From(last + 1),
                    [](double value) { return value != 0; });
    if (!again) cleared.push_back({id, snapshot.CommitAt(*pre.place), pre.value});
  }
  return cleared;
}

std::vector<Failure> FailuresOfOwnRun(const Snapshot& snapshot, const PrRun& run, std::optional<Place> place) {
  std::vector<Failure> failures;
  const Catalog& catalog = snapshot.catalog();
  for (const auto [id, value] : run.values) {
    if (value == 0 || catalog[id].counter == nullptr) continue;
    const bool preexisting = place && ReadingBefore(snapshot, id, *place).value != 0;
    failures.push_back(
        {.series = id, .commit = run.commit, .value = value, .preexisting = preexisting, .in_own_run = true});
  }
  std::ranges::sort(failures, [&](const Failure& a, const Failure& b) { return catalog.Before(a.series, b.series); });
  return failures;
}

std::optional<Place> LastNightlyBefore(const Snapshot& snapshot, const Failure& failure) {
  const Timeline& timeline = snapshot.timeline();
  const Schedule& schedule = snapshot.ScheduleOf(failure.series);
  const Place failed = *snapshot.line().Find(failure.commit).place;
  const int max_gap = snapshot.rules().max_gap;
  const std::optional<Place> read = ReadingBefore(snapshot, failure.series, failed).place;
  if (read && schedule.Distance(*read, failed) <= max_gap) return read;
  // A counter that is new is measured from the last nightly that ran its kind.
  const std::span<const TestbedNightly> earlier = schedule.Before(failed);
  for (int steps = 1; steps <= std::min<int>(max_gap, earlier.size()); ++steps) {
    const TestbedNightly& nightly = earlier[earlier.size() - steps];
    if (nightly.HasKind(snapshot.catalog()[failure.series].kind)) return nightly.place;
  }
  return earlier.empty() ? timeline.PlaceBefore(timeline.IndexFrom(failed)) : earlier.back().place;
}

std::optional<Place> EarliestNightlyBefore(const Snapshot& snapshot, const std::vector<Failure>& failures) {
  std::optional<Place> earliest;
  for (const Failure& failure : failures) {
    if (const auto before = LastNightlyBefore(snapshot, failure)) KeepFirst(earliest, *before);
  }
  return earliest;
}

Landed LandedBefore(const Snapshot& snapshot, const Failure& failure, std::optional<Place> at_latest) {
  const std::optional<Place> after = std::min(LastNightlyBefore(snapshot, failure), at_latest);
  return snapshot.pulls().LandedBetween(after, *snapshot.line().Find(failure.commit).place);
}

bool CountersReported(const Snapshot& snapshot, Place first, Place last) {
  const std::vector<CounterRule>& rules = snapshot.rules().counters;
  if (std::all_of(rules.begin(), rules.end(), [](const CounterRule& rule) { return rule.zero_if_ran; })) return true;
  const std::vector<SeriesId> counters = CountersBetween(snapshot, first, last);
  return std::any_of(counters.begin(), counters.end(), [&](SeriesId id) {
    return snapshot.timeline()[id].From(first) < snapshot.timeline()[id].From(last + 1);
  });
}

}  // namespace nightjar
