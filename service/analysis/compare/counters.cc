#include "analysis/compare/counters.h"

#include <algorithm>

namespace nightjar {
namespace {

struct CounterReading {
  int place = -1;
  double value = 0;
};

// The counter's last value before `place`, counting the zeros that it implies. Place -1 if it has none.
CounterReading ReadingBefore(const Project& project, SeriesId id, int place) {
  const auto last_point = [&](SeriesId of) {
    const Column& column = project.timeline()[of];
    const size_t next = column.From(place);
    return next == 0 ? CounterReading{} : CounterReading{column.places[next - 1], column.values[next - 1]};
  };
  CounterReading reading = last_point(id);
  const SeriesInfo& series = project.catalog()[id];
  if (!series.counter->zero_if_ran) return reading;
  bool measured = false;
  for (const SeriesId sibling : project.catalog().Group(series.group)) {
    const int ran = last_point(sibling).place;
    if (ran > reading.place) reading = {ran, 0};
    measured = measured || (ran >= 0 && project.catalog()[sibling].counter == nullptr);
  }
  if (measured || reading.value == 0) return reading;
  // A scenario such as a package that failed to build has no result to show that it is mended.
  const Timeline& timeline = project.timeline();
  for (int index = timeline.CountBefore(place) - 1; timeline.Nightlies()[index].place > reading.place; --index) {
    const Nightly& nightly = timeline.Nightlies()[index];
    if (nightly.HasKind(series.kind) && !timeline.IsProbe(index, series.kind)) return {nightly.place, 0};
  }
  return reading;
}

}  // namespace

std::vector<Failure> FailuresBetween(const Project& project, int first, int last) {
  std::vector<std::pair<int, Failure>> found;
  for (const SeriesId id : project.catalog().SortedCounters()) {
    const Column& column = project.timeline()[id];
    std::string zero_at;
    for (size_t i = column.From(first); i < column.places.size() && column.places[i] <= last; ++i) {
      if (column.values[i] == 0) continue;
      const int place = column.places[i];
      const CounterReading previous = ReadingBefore(project, id, place);
      if (previous.place >= first && previous.value == 0) zero_at = project.CommitAt(previous.place);
      const bool preexisting = ReadingBefore(project, id, first).value != 0;
      found.emplace_back(place, Failure{id, project.CommitAt(place), column.values[i], preexisting, false, zero_at});
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<Failure> failures;
  failures.reserve(found.size());
  for (auto& entry : found) failures.push_back(std::move(entry.second));
  return failures;
}

std::vector<Failure> ClearedFailures(const Project& project, int first, int last) {
  const Timeline& timeline = project.timeline();
  std::vector<Failure> cleared;
  for (const SeriesId id : project.catalog().SortedCounters()) {
    const CounterReading pre = ReadingBefore(project, id, first);
    if (pre.value == 0 || timeline.CountBefore(first) - timeline.CountBefore(pre.place) > project.rules().max_gap) {
      continue;
    }
    const Column& column = timeline[id];
    const bool again =
        std::any_of(column.values.begin() + column.From(first), column.values.begin() + column.From(last + 1),
                    [](double value) { return value != 0; });
    if (!again) cleared.push_back({id, project.CommitAt(pre.place), pre.value});
  }
  return cleared;
}

std::vector<Failure> FailuresOfOwnRun(const Project& project, const PrRun& head, int place) {
  std::vector<Failure> failures;
  for (const SeriesId id : project.catalog().SortedCounters()) {
    const double value = head.Value(id).value_or(0);
    if (value != 0) failures.push_back({id, head.commit, value, ReadingBefore(project, id, place).value != 0, true});
  }
  return failures;
}

bool CountersReported(const Project& project, int first, int last) {
  const std::vector<CounterRule>& rules = project.rules().counters;
  if (std::all_of(rules.begin(), rules.end(), [](const CounterRule& rule) { return rule.zero_if_ran; })) return true;
  const std::vector<SeriesId>& counters = project.catalog().SortedCounters();
  return std::any_of(counters.begin(), counters.end(), [&](SeriesId id) {
    return project.timeline()[id].From(first) < project.timeline()[id].From(last + 1);
  });
}

}  // namespace nightjar
