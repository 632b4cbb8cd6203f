#pragma once

#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/history/pr_runs.h"
#include "analysis/history/pull_index.h"

namespace nightjar {

// Finds the PRs that a PR run belongs to. Only the writer needs this, so it is no part of a snapshot.
class PullHeads {
 public:
  // To be called when a PR is added or replaced.
  void Note(PrNumber number) { unindexed_.push_back(number); }

  // The merged PRs of `pulls` whose own run it is. A branch's name may have served several.
  std::vector<const PlacedPull*> OwnersOf(const PrRun& run, const PullIndex& pulls);

  // When the run's PR was merged. Empty if it has no such PR, or might be that of several.
  std::optional<Time> MergeTimeOf(const PrRun& run, const PullIndex& pulls);

 private:
  // By the hash of a head branch, or of a head commit's first digits. Filled only once a run without a number asks.
  std::set<std::pair<size_t, PrNumber>> by_head_;
  std::vector<PrNumber> unindexed_;
};

}  // namespace nightjar
