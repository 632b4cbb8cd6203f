#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/commit_line.h"
#include "model/results.h"

namespace nightjar {

// Finds the runs that each branch inherits: other branches' nightlies at commits that both lines have. The first branch
// is the trunk, and inherits from no tracked branch. Runs wait here, and not in a branch's timeline, so that a nightly
// of the trunk costs a release branch nothing.
class Inheritance {
 public:
  explicit Inheritance(size_t branches) : heirs_(branches) {}

  // A nightly of branch `owner`. With none, of a branch whose line is not at hand.
  void Add(std::optional<size_t> owner, SharedRun run);
  void Remove(const std::set<std::string>& digests);
  void LineGrew(size_t branch) { heirs_[branch].line_grew = true; }
  // Has every run handed out again, after a line was rewritten.
  void StartOver();

  // For each branch, the runs that it has come to inherit since the last call.
  std::vector<std::vector<SharedRun>> TakeDue(const std::vector<const CommitLine*>& lines);

 private:
  struct OwnedRun {
    std::optional<size_t> owner;
    SharedRun run;
  };

  struct Heir {
    std::vector<SharedRun> waiting;  // Their commits are not on its line.
    bool line_grew = false;
  };

  std::vector<OwnedRun> all_;
  std::vector<OwnedRun> unplaced_;  // Not known to be on their owner's line.
  std::vector<Heir> heirs_;
};

}  // namespace nightjar
