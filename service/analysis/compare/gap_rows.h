#pragma once

#include <optional>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

namespace nightjar {

// Finds each series' pre and post around one gap between nightlies, and says why where it lacks one.
class GapRows {
 public:
  // A nightly must follow the gap.
  GapRows(const Snapshot& snapshot, NightlyIndex gap);

  // Banded, but not yet judged or checked. Empty for a series that says nothing of this gap.
  std::optional<Row> RowOf(SeriesId id) const;

  // The kinds whose next nightly is still to come.
  std::vector<int> AwaitedKinds() const;

 private:
  struct KindAround {
    std::optional<Place> last_before;
    bool follows = false;
  };

  bool CloseEnough(Place pre, Place post) const;
  // True if a scenario that skipped the nightlies after `pre` is compared from there.
  bool BridgesFrom(int group, Place pre) const;
  // Shows the twin scenario of the primary nightly on the empty side.
  void FallBack(Row& row, Fallback side, Place primary) const;

  const Snapshot& snapshot_;
  const Timeline& timeline_;
  std::optional<Place> before_;  // The nightlies on either side of the gap.
  Place after_;
  std::vector<KindAround> kinds_;
};

}  // namespace nightjar
