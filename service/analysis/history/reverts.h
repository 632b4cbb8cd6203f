#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/history/changes.h"
#include "analysis/history/pull_index.h"
#include "model/commit_line.h"
#include "model/numbers.h"

namespace nightjar {

// What undid a change on this branch.
struct Revert {
  Place place;
  std::optional<PrNumber> by;  // Empty for a direct push.

  friend bool operator==(const Revert&, const Revert&) = default;
};

// Which changes of one branch revert earlier ones, and which land them again. What a change does depends only on the
// line and the PRs up to its own place, so a new fact has the line read again from there.
class RevertIndex {
 public:
  // That `later` reverts `earlier`, or lands it again.
  struct Link {
    LandedChange later;
    LandedChange earlier;

    friend auto operator<=>(const Link&, const Link&) = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
  };

  // Reads the line from `from` on. Returns the first place of a change of which something else is now known.
  std::optional<Place> Refresh(const CommitLine& line, const PullIndex& pulls, Place from);

  // The first, if there are several.
  std::optional<Revert> RevertOf(const LandedChange& change) const;
  // The places of the changes that something after one place, through another, reverts. Ascending.
  std::vector<Place> RevertedBetween(Place after, Place through) const;
  // The same for the changes that it lands again.
  std::vector<Place> RelandedBetween(Place after, Place through) const;

 private:
  void FindRelands(const CommitLine& line, const PullIndex& pulls, const std::vector<LandedChange>& changes);

  std::vector<Link> reverts_;  // Ascending, as are the relands.
  std::vector<Link> relands_;
  std::map<LandedChange, LandedChange> first_revert_;
};

}  // namespace nightjar
