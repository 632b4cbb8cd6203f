#include "analysis/regress/probes.h"

#include <bit>
#include <map>
#include <string>

#include "analysis/history/reduction.h"
#include "base/statistics.h"

namespace nightjar {

SearchSpan SpanAround(const Snapshot& snapshot, const Row& row) {
  const Timeline& timeline = snapshot.timeline();
  const Column& column = timeline[row.series];
  const auto is_probe = [&](size_t point) {
    return timeline.IsProbe(timeline.IndexFrom(column.places()[point]), snapshot.catalog()[row.series].kind);
  };
  SearchSpan span{column.From(*row.pre_place), column.From(*row.post_place)};
  while (span.first > 0 && is_probe(span.first)) --span.first;
  while (span.last + 1 < column.size() && is_probe(span.last)) ++span.last;
  return span;
}

std::vector<Place> SuspectPlaces(const Snapshot& snapshot, Place pre, Place post) {
  std::vector<Place> places;
  Place next = pre + 1;
  for (const PlacedPull* pull : snapshot.pulls().Between(pre, post)) {
    for (; next < pull->first_place; ++next) places.push_back(next);
    if (next <= pull->place()) places.push_back(pull->place());
    next = pull->place() + 1;
  }
  for (; next <= post; ++next) places.push_back(next);
  return places;
}

int Halvings(size_t suspects) { return static_cast<int>(std::bit_width(suspects - 1)); }

std::vector<RunValue> RunValues(const Snapshot& snapshot, SeriesId id, Place place) {
  std::map<std::string, std::pair<Time, std::vector<double>>> by_name;
  for (const SharedRun& run : snapshot.timeline().Find(place)->runs) {
    for (const Sample& sample : run->samples) {
      if (sample.series != id) continue;
      auto& [time, samples] = by_name[NameOf(*run)];
      time = std::max(time, run->time.value_or(run->received_at));
      samples.push_back(sample.value);
    }
  }
  std::vector<RunValue> values;
  values.reserve(by_name.size());
  for (auto& [name, run] : by_name) values.push_back({MedianInPlace(run.second), run.first});
  return values;
}

}  // namespace nightjar
