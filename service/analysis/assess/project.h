#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/history/history.h"

namespace nightjar {

// A repository's history under its rules. Facts go into history(), and Publish makes them readable. One thread at a
// time; what it publishes may go to any.
class Project {
 public:
  struct Revision {
    BranchView view;
    std::optional<Place> changed_from;  // As in History::Revision.
  };

  Project(Rules rules, const std::vector<std::string>& branches, CloneLookups clone = {});

  History& history() { return history_; }

  // One for each branch.
  std::vector<Revision> Publish();

 private:
  std::shared_ptr<const Judge> judge_;
  History history_;
  std::vector<std::shared_ptr<GapCache>> caches_;
};

}  // namespace nightjar
