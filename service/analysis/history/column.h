#pragma once

#include <optional>

#include "base/shared_array.h"
#include "model/numbers.h"

namespace nightjar {

// A series' value at one nightly, and the samples behind it.
struct Point {
  Place place;
  double value = 0;
  int count = 1;
  std::optional<double> spread;  // The sample standard deviation. Empty for one sample.

  friend bool operator==(const Point&, const Point&) = default;
};

// One series over the nightlies that have it, in the order of the line. A copy shares the points.
class Column {
 public:
  const SharedArray<Place>& places() const { return places_; }
  const SharedArray<double>& values() const { return values_; }
  size_t size() const { return places_.size(); }

  // The index of the first point at `place` or later.
  size_t From(Place place) const;
  std::optional<double> At(Place place) const;
  Point PointAt(size_t index) const;

  // Adds or replaces the point at its place, and returns its index.
  size_t Set(const Point& point);
  // Does nothing if there is no point there.
  void Erase(Place place);

 private:
  struct Repeats {
    Place place;
    int count = 0;
    double spread = 0;
  };

  size_t RepeatsFrom(Place place) const;

  SharedArray<Place> places_;
  SharedArray<double> values_;
  SharedArray<Repeats> repeats_;  // Only for the points of several samples, which most are not.
};

}  // namespace nightjar
