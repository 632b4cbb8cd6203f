#include "analysis/history/column.h"

#include <algorithm>

namespace nightjar {
namespace {

template <typename T>
void InsertAt(SharedArray<T>& array, size_t index, const T& item) {
  if (index == array.size()) return array.PushBack(item);
  array.Edit([&](std::vector<T>& items) { items.insert(items.begin() + index, item); });
}

template <typename T>
void EraseAt(SharedArray<T>& array, size_t index, size_t count = 1) {
  array.Edit([&](std::vector<T>& items) { items.erase(items.begin() + index, items.begin() + index + count); });
}

}  // namespace

// FNV-1a.
MachineKey KeyOfMachine(std::string_view name) {
  constexpr uint32_t kOffsetBasis = 2166136261;
  constexpr uint32_t kPrime = 16777619;
  if (name.empty()) return kUnknownMachine;
  uint32_t hash = kOffsetBasis;
  for (const unsigned char byte : name) hash = (hash ^ byte) * kPrime;
  return hash == kUnknownMachine ? kOffsetBasis : hash;
}

size_t Column::From(Place place) const {
  if (places_.empty() || place <= places_[0]) return 0;
  if (place > places_.back()) return size();
  // Interpolation, then exponential search. A bisection of years of places would miss the processor's cache at each
  // step, where this stays near the answer: nightlies are spread about evenly over the line.
  const size_t guess = (size() - 1) * (place - places_[0]) / (places_.back() - places_[0]);
  size_t low = guess;
  size_t high = guess;
  for (size_t step = 1; places_[low] >= place; step *= 2) low -= std::min(step, low);
  for (size_t step = 1; places_[high] < place; step *= 2) high = std::min(high + step, size() - 1);
  return std::lower_bound(places_.begin() + low + 1, places_.begin() + high, place) - places_.begin();
}

std::optional<double> Column::At(Place place) const {
  const size_t index = From(place);
  return index < size() && places_[index] == place ? std::optional(values_[index]) : std::nullopt;
}

size_t Column::RepeatsFrom(Place place) const {
  return std::ranges::lower_bound(repeats_, place, {}, &Repeats::place) - repeats_.begin();
}

Point Column::PointAt(size_t index) const {
  Point point{places_[index], values_[index]};
  if (!machines_.empty()) point.machine = machines_[index];
  if (const size_t at = RepeatsFrom(point.place); at < repeats_.size() && repeats_[at].place == point.place) {
    point.count = repeats_[at].count;
    point.spread = repeats_[at].spread;
  }
  return point;
}

size_t Column::ReadingsFrom(Place place) const {
  return std::ranges::lower_bound(reading_places_, place) - reading_places_.begin();
}

std::span<const Reading> Column::ReadingsAt(size_t index) const {
  if (readings_.empty()) return {};
  return {readings_.begin() + ReadingsFrom(places_[index]), readings_.begin() + ReadingsFrom(places_[index] + 1)};
}

// Before the point itself is inserted.
void Column::InsertMachine(size_t index, MachineKey machine) {
  if (machines_.empty() && machine == kUnknownMachine) return;
  while (machines_.size() < size()) machines_.PushBack(kUnknownMachine);
  InsertAt(machines_, index, machine);
}

void Column::EraseMachine(size_t index) {
  if (machines_.empty()) return;
  EraseAt(machines_, index);
  if (std::ranges::all_of(machines_, [](MachineKey machine) { return machine == kUnknownMachine; })) machines_ = {};
}

size_t Column::Set(const Point& point, std::span<const Reading> readings) {
  const size_t index = From(point.place);
  if (index < size()) {
    // A further shard leaves the other series' points as they are, and so copies none of their columns.
    if (PointAt(index) == point && std::ranges::equal(ReadingsAt(index), readings)) return index;
    Erase(point.place);
  }
  InsertMachine(index, point.machine);
  for (const Reading& reading : readings) {
    const size_t at = ReadingsFrom(point.place + 1);
    InsertAt(readings_, at, reading);
    InsertAt(reading_places_, at, point.place);
  }
  InsertAt(places_, index, point.place);
  InsertAt(values_, index, point.value);
  if (point.spread) InsertAt(repeats_, RepeatsFrom(point.place), {point.place, point.count, *point.spread});
  return index;
}

void Column::Erase(Place place) {
  const size_t index = From(place);
  if (index == size() || places_[index] != place) return;
  if (PointAt(index).spread) EraseAt(repeats_, RepeatsFrom(place));
  if (const size_t count = ReadingsAt(index).size(); count > 0) {
    const size_t first = ReadingsFrom(place);
    EraseAt(readings_, first, count);
    EraseAt(reading_places_, first, count);
  }
  EraseMachine(index);
  EraseAt(places_, index);
  EraseAt(values_, index);
}

}  // namespace nightjar
