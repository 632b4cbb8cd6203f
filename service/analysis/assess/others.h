#pragma once

#include <algorithm>
#include <vector>

#include "analysis/history/pull_index.h"

namespace nightjar {

// What landed with one PR. It points to a list that all the PRs of a window share, since a copy for each would be
// quadratic. Only Pulls and Listed cost as much as the list is long.
class Others {
 public:
  // Nothing.
  Others() = default;
  Others(const Landed& all, PrNumber own) : all_(&all), own_(own) {}

  // With the PR itself.
  const Landed& All() const { return *all_; }
  bool Has(PrNumber pr) const { return pr != own_ && std::ranges::binary_search(all_->pulls, pr); }
  size_t PullCount() const { return all_->pulls.size() - (std::ranges::binary_search(all_->pulls, own_) ? 1 : 0); }
  int OtherCommits() const { return all_->other_commits; }
  size_t Changes() const { return PullCount() + OtherCommits(); }

  // Ascending.
  std::vector<PrNumber> Pulls() const { return Without(all_->pulls, own_); }
  Landed Listed() const { return {Pulls(), OtherCommits()}; }

 private:
  static inline const Landed kNothing;

  const Landed* all_ = &kNothing;
  PrNumber own_;
};

}  // namespace nightjar
