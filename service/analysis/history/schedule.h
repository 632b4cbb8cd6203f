#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "model/numbers.h"

namespace nightjar {

// One testbed's part of a nightly.
struct TestbedNightly {
  Place place;
  Time time = 0;                 // Of its first run; lacking that, of its arrival or its commit.
  uint32_t kinds = 0;            // One bit for each kind that it holds.
  std::vector<Time> kind_times;  // Of its first run of each kind that it holds.

  bool HasKind(int kind) const { return (kinds >> kind & 1) != 0; }
};

// The nightlies of one testbed, in the order of the line. Whatever counts a series' nightlies counts these, so that no
// testbed lengthens another's gaps.
class Schedule {
 public:
  // Adds or replaces the one at its place.
  void Set(TestbedNightly nightly);
  void Erase(Place place);

  std::span<const TestbedNightly> All() const { return nightlies_; }
  // Those that do not contain `place`, and those that do.
  std::span<const TestbedNightly> Before(Place place) const { return All().first(CountBefore(place)); }
  std::span<const TestbedNightly> From(Place place) const { return All().subspan(CountBefore(place)); }
  const TestbedNightly* Find(Place place) const;

  // The place of the nightly that comes `steps` before the first that contains `place`.
  std::optional<Place> PlaceBefore(Place place, int steps = 1) const;
  // How many nightlies apart two places are: 1 for neighbours.
  int Distance(Place earlier, Place later) const { return CountBefore(later) - CountBefore(earlier); }

  bool HasKind(int kind) const { return (kinds_ >> kind & 1) != 0; }
  // True if the kind was measured there after it was at a later commit, as when a window is bisected.
  bool IsProbe(const TestbedNightly& nightly, int kind) const;
  // True if it has the kind, and not as a probe. A probe holds only a scenario or two, so nothing is missing from it.
  bool RanOnSchedule(const TestbedNightly& nightly, int kind) const {
    return nightly.HasKind(kind) && !IsProbe(nightly, kind);
  }
  // The last before `place` of which that is true. Null if there is none.
  const TestbedNightly* PreviousOfKind(Place place, int kind) const;

 private:
  int CountBefore(Place place) const;

  std::vector<TestbedNightly> nightlies_;
  uint32_t kinds_ = 0;
};

}  // namespace nightjar
