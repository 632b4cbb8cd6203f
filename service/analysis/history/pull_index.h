#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/shared_map.h"
#include "model/commit_line.h"
#include "model/pull_request.h"

namespace nightjar {

struct PlacedPull : PullRequest {
  CommitLocation location;
  Place first_place;  // Of the first commit that it owns: before its place if it was rebased.

  // False for an open PR, and for one whose merge commit the line lacks. Those have no places.
  bool Mapped() const { return location.Reachable(); }
  Place place() const { return *location.place; }
};

// What landed after one place, up to and including another.
struct Landed {
  std::vector<PrNumber> pulls;  // Ascending.
  int other_commits = 0;

  // The PRs and the other commits.
  size_t Changes() const { return pulls.size() + other_commits; }
  // Takes in a window that overlaps this one.
  void Join(const Landed& other);
};

// `numbers` without `own`.
std::vector<PrNumber> Without(std::vector<PrNumber> numbers, PrNumber own);

// The PRs, by number and by place on the line. A copy shares them.
class PullIndex {
 public:
  // Adds a PR, or replaces the one of that number. It has a place after the next Refresh.
  void Add(PullRequest pull);
  // Has the next Refresh look for the PRs that have no place; for all of them, if the line was `rewritten`.
  void LineChanged(bool rewritten);
  // Places the PRs that the line now has. Returns the first place at which something changed.
  std::optional<Place> Refresh(const CommitLine& line);
  bool NeedsRefresh() const { return !waiting_.empty() || changed_from_; }

  const PlacedPull* Find(PrNumber number) const;
  // By number.
  std::vector<const PlacedPull*> Merged() const;
  std::vector<const PlacedPull*> Open() const;
  // Stops at the first that passes, where Merged() costs as much as the history is long.
  bool AnyMerged(const std::function<bool(const PlacedPull&)>& test) const;
  // The merged PRs that have no place, ascending.
  const std::vector<PrNumber>& Unmapped() const { return unmapped_; }

  // In the order of the line. With no `after`, from its root.
  std::span<const PlacedPull* const> Between(std::optional<Place> after, Place through) const;
  Landed LandedBetween(std::optional<Place> after, Place through) const;
  // The places that it counts as other commits, ascending.
  std::vector<Place> OtherCommitsBetween(std::optional<Place> after, Place through) const;

  // A mapped PR's `first_place`, unless an earlier PR lies in between.
  Place FirstOwned(const PlacedPull& pull) const;
  // The PRs whose own commit is the one at `place`. A rollup's members are not among them.
  std::vector<const PlacedPull*> OwnersOf(Place place) const;

 private:
  // Calls `visit(first, end)` for each stretch of commits that no PR owns.
  template <typename Visit>
  void EachUnowned(std::optional<Place> after, Place through, const Visit& visit) const;

  SharedMap<PrNumber, CopyOnWrite<PlacedPull>> pulls_;
  std::vector<const PlacedPull*> by_place_;
  std::vector<PrNumber> unmapped_;
  std::vector<PrNumber> waiting_;
  std::optional<Place> changed_from_;
};

// True if only the forge's count can tell how many commits the PR put on the line.
bool MayBeRebased(const PlacedPull& pull);

}  // namespace nightjar
