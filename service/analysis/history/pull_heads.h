#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/history/pr_runs.h"
#include "analysis/history/pull_index.h"

namespace nightjar {

// What the forge's facts make of a PR run. A trusted one stays as it was sent.
struct VettedRun {
  RunStanding standing = RunStanding::kCounts;
  std::optional<PrNumber> pr;
  std::string commit;  // As the forge spells it, if it is a head.

  friend bool operator==(const VettedRun&, const VettedRun&) = default;
};

// Finds the PRs that a PR run belongs to. Only the writer needs this, so it is no part of a snapshot.
class PullHeads {
 public:
  // To be called when a PR is added or replaced.
  void Note(PrNumber number);
  // Of the PRs so far.
  PrNumber HighestNumber() const { return highest_; }

  // An untrusted run without a number is that of the PR which has both its branch's name and its commit as a head.
  VettedRun Vet(const Run& run, const PullIndex& pulls);

  // The merged PRs of `pulls` whose own run it is. A branch's name may have served several.
  std::vector<const PlacedPull*> OwnersOf(const PrRun& run, const PullIndex& pulls);

  // When the run's PR was merged. Empty if it has no such PR, or might be that of several.
  std::optional<Time> MergeTimeOf(const PrRun& run, const PullIndex& pulls);

 private:
  // The PRs under one hash, ascending.
  std::vector<const PlacedPull*> Candidates(size_t hash, const PullIndex& pulls);

  // By the hash of a head branch, or of a head commit's first digits. Filled only once a run without a number asks.
  std::set<std::pair<size_t, PrNumber>> by_head_;
  std::vector<PrNumber> unindexed_;
  PrNumber highest_;
};

}  // namespace nightjar
