#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/shared_array.h"
#include "model/numbers.h"

namespace nightjar {

// A hash of a machine's name, which is the same in every process.
using MachineKey = uint32_t;
inline constexpr MachineKey kUnknownMachine = 0;

// kUnknownMachine only for an empty name.
MachineKey KeyOfMachine(std::string_view name);

// The median of one run's samples of a series.
struct Reading {
  MachineKey machine = kUnknownMachine;
  double value = 0;

  friend bool operator==(const Reading&, const Reading&) = default;
};

// A series' value at one nightly, and the samples behind it.
struct Point {
  Place place;
  double value = 0;
  int count = 1;
  std::optional<double> spread;  // The sample standard deviation. Empty for one sample.
  MachineKey machine = kUnknownMachine;

  friend bool operator==(const Point&, const Point&) = default;
};

// One series over the nightlies that have it, in the order of the line. A copy shares the points.
class Column {
 public:
  const SharedArray<Place>& places() const { return places_; }
  const SharedArray<double>& values() const { return values_; }
  // Empty if no point has a known machine; else one for each value.
  std::span<const MachineKey> machines() const { return {machines_.begin(), machines_.size()}; }
  size_t size() const { return places_.size(); }

  // The index of the first point at `place` or later.
  size_t From(Place place) const;
  std::optional<double> At(Place place) const;
  Point PointAt(size_t index) const;
  // One for each run behind the point, earliest first. Empty if there is just one run.
  std::span<const Reading> ReadingsAt(size_t index) const;

  // Adds or replaces the point at its place, and returns its index.
  size_t Set(const Point& point, std::span<const Reading> readings = {});
  // Does nothing if there is no point there.
  void Erase(Place place);

 private:
  struct Repeats {
    Place place;
    int count = 0;
    double spread = 0;
  };

  size_t RepeatsFrom(Place place) const;
  size_t ReadingsFrom(Place place) const;
  void InsertMachine(size_t index, MachineKey machine);
  void EraseMachine(size_t index);

  SharedArray<Place> places_;
  SharedArray<double> values_;
  SharedArray<Repeats> repeats_;  // Only for the points of several samples, which most are not.
  SharedArray<MachineKey> machines_;
  SharedArray<Reading> readings_;      // Only for the points of several runs.
  SharedArray<Place> reading_places_;  // One for each reading.
};

}  // namespace nightjar
