#include "analysis/history/timeline.h"

#include <algorithm>
#include <limits>
#include <map>

#include "analysis/history/reduction.h"

namespace nightjar {
namespace {

void SetTimes(Nightly& nightly, Time committed, const Catalog& catalog, size_t kinds) {
  constexpr Time kUnknown = std::numeric_limits<Time>::max();
  nightly.kind_times.assign(kinds, kUnknown);
  for (const Run* run : nightly.runs) {
    nightly.received_at = std::max(nightly.received_at, run->received_at);
    const Time time = run->time.value_or(run->received_at == 0 ? kUnknown : run->received_at);
    for (const Sample& sample : run->samples) {
      Time& first = nightly.kind_times[catalog[sample.series].kind];
      first = std::min(first, time);
    }
  }
  nightly.time = *std::min_element(nightly.kind_times.begin(), nightly.kind_times.end());
  if (nightly.time == kUnknown) nightly.time = committed;
  std::replace(nightly.kind_times.begin(), nightly.kind_times.end(), kUnknown, nightly.time);
}

}  // namespace

size_t Column::From(int place) const {
  // Gaps are mostly judged in order. A search of years of places would miss the processor's cache at each step.
  constexpr size_t kNearby = 8;
  const size_t first = last_found - std::min(last_found, kNearby);
  const size_t last = std::min(last_found + kNearby, places.size());
  const bool nearby = first < last && places[first] < place && place <= places[last - 1];
  const auto begin = places.begin();
  return last_found =
             std::lower_bound(begin + (nearby ? first : 0), begin + (nearby ? last : places.size()), place) - begin;
}

std::optional<double> Column::At(int place) const {
  const size_t index = From(place);
  return index < places.size() && places[index] == place ? std::optional(values[index]) : std::nullopt;
}

void Timeline::Unplace() {
  for (const Nightly& nightly : nightlies_) waiting_.insert(waiting_.end(), nightly.runs.begin(), nightly.runs.end());
  nightlies_.clear();
  columns_.clear();
  kinds_ = 0;
}

int Timeline::CountBefore(int place) const {
  const auto before = [&](const Nightly& nightly) { return nightly.place < place; };
  return static_cast<int>(std::partition_point(nightlies_.begin(), nightlies_.end(), before) - nightlies_.begin());
}

const Nightly* Timeline::Find(int place) const {
  const size_t index = CountBefore(place);
  return index < nightlies_.size() && nightlies_[index].place == place ? &nightlies_[index] : nullptr;
}

bool Timeline::IsProbe(int index) const {
  for (int kind = 0; kind < std::ssize(nightlies_[index].kind_times); ++kind) {
    if (nightlies_[index].HasKind(kind) && !IsProbe(index, kind)) return false;
  }
  return true;
}

bool Timeline::IsProbe(int index, int kind) const {
  constexpr size_t kLookAhead = 16;
  const auto end = nightlies_.begin() + std::min(nightlies_.size(), index + 1 + kLookAhead);
  return std::any_of(nightlies_.begin() + index + 1, end, [&](const Nightly& later) {
    return later.HasKind(kind) && later.kind_times[kind] < nightlies_[index].kind_times[kind];
  });
}

std::optional<int> Timeline::Refresh(const CommitLine& line, const Catalog& catalog, const Rules& rules) {
  columns_.resize(catalog.Size());
  std::map<int, std::vector<const Run*>> arrived;
  std::erase_if(waiting_, [&](const Run* run) {
    const CommitLocation location = line.Find(run->commit);
    if (location.OnLine()) arrived[location.place].push_back(run);
    return location.OnLine();
  });
  if (arrived.empty()) return std::nullopt;

  int reach = std::numeric_limits<int>::max();
  for (const auto& [place, runs] : arrived) {
    auto nightly = nightlies_.begin() + CountBefore(place);
    if (nightly == nightlies_.end() || nightly->place != place) nightly = nightlies_.insert(nightly, Nightly{place});
    nightly->runs.insert(nightly->runs.end(), runs.begin(), runs.end());
    reach = std::min(reach, Reduce(*nightly, line, catalog, rules));
  }
  // A new nightly also lengthens the gaps of series that it lacks, and ends the wait for a kind.
  const int earliest = CountBefore(arrived.begin()->first) - std::max(rules.max_gap, rules.await_nightlies) - 1;
  return earliest < 0 ? 0 : std::min(reach, nightlies_[earliest].place);
}

int Timeline::Reduce(Nightly& nightly, const CommitLine& line, const Catalog& catalog, const Rules& rules) {
  SetTimes(nightly, line.At(nightly.place).time, catalog, rules.kinds.size());

  // A new point is the post of one step, and follows up the steps before that.
  const size_t steps_back = rules.learned.follow_up + 1;
  int reach = nightly.place;
  for (const auto [id, value] : nightjar::Reduce(nightly.runs, catalog)) {
    Column& column = columns_[id];
    const bool last = column.places.empty() || column.places.back() < nightly.place;
    const size_t index = last ? column.places.size() : column.From(nightly.place);
    if (last || column.places[index] != nightly.place) {
      column.places.insert(column.places.begin() + index, nightly.place);
      column.values.insert(column.values.begin() + index, value);
    }
    column.values[index] = value;
    column.last_noise = {};
    reach = std::min(reach, column.places[index - std::min(index, steps_back)]);
    nightly.kinds |= 1U << catalog[id].kind;
  }
  // A kind that returns makes the series that it has dropped missing, however long it was away.
  uint32_t sought = nightly.kinds & kinds_;
  for (int index = CountBefore(nightly.place); sought != 0 && index-- > 0; sought &= ~nightlies_[index].kinds) {
    reach = std::min(reach, nightlies_[index].place);
  }
  kinds_ |= nightly.kinds;
  return reach;
}

}  // namespace nightjar
