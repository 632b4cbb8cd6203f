#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "analysis/history/pull_index.h"
#include "model/commit_line.h"

namespace nightjar {

// One thing that landed on a branch: a PR, or a commit of the line that no PR owns.
struct LandedChange {
  Place place;
  std::optional<PrNumber> pr;

  friend auto operator<=>(const LandedChange&,
                          const LandedChange&) = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
};

// Those at `from` or later, ascending.
std::vector<LandedChange> ChangesFrom(const CommitLine& line, const PullIndex& pulls, Place from);

// Whose a reachable commit is. Inside a rollup, that is the member's. Several PRs may share a commit.
std::vector<LandedChange> ChangesOwning(const CommitLine& line, const PullIndex& pulls, const CommitLocation& location);

}  // namespace nightjar
