#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

namespace nightjar {

// One kind of nightly on one testbed.
struct TestbedKind {
  std::string testbed;
  int kind = 0;

  bool operator<(const TestbedKind& other) const {
    return std::tie(testbed, kind) < std::tie(other.testbed, other.kind);
  }
};

// Finds each series' pre and post around one gap between nightlies, and says why where it lacks one.
class GapRows {
 public:
  // A nightly must follow the gap.
  GapRows(const Snapshot& snapshot, NightlyIndex gap);

  // Those of `series` that may have a row, in the list's order.
  std::vector<SeriesId> Concerned(const SeriesList& series) const;

  // Banded or muted, but not yet judged or checked. Empty for a series that says nothing of this gap.
  std::optional<Row> RowOf(SeriesId id) const;

  // The kinds whose next nightly is still to come.
  std::vector<TestbedKind> AwaitedKinds() const;

  // For each testbed, its first nightly after the gap. For one that has none, or that began only later, the gap's end.
  std::map<std::string, Place> FirstPlaces() const;

 private:
  struct KindAround {
    std::optional<Place> last_before;
    bool follows = false;
  };

  struct TestbedAround {
    const Schedule* schedule = nullptr;
    std::optional<Place> before;  // Its nightlies on either side of the gap.
    Place after;                  // Where it has none, another testbed's.
    std::vector<KindAround> kinds;
  };

  bool CloseEnough(const TestbedAround& around, Place pre, Place post) const;
  // The row of a series that was last measured at `point`, before the gap. Empty if nobody expects it after.
  std::optional<Row> RowWithoutPost(const TestbedAround& around, SeriesId id, size_t point) const;
  // True if a scenario that skipped the nightlies after `pre` is compared from there.
  bool BridgesFrom(const TestbedAround& around, int group, Place pre) const;
  // Shows the twin scenario of the primary nightly on the empty side.
  void FallBack(Row& row, Fallback side, Place primary) const;
  bool IsRetired(const TestbedKind& one, Place last) const;

  const Snapshot& snapshot_;
  const Timeline& timeline_;
  Place end_;                                      // The nightly that ends the gap.
  std::map<std::string, TestbedAround> testbeds_;  // Without those that stopped long before.
};

}  // namespace nightjar
