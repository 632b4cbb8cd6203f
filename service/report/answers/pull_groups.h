#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "analysis/assess/assessment.h"

namespace nightjar {

// Numbers the distinct lists of PRs that the assessments of one answer share, so that each is written once. Asking for
// a list again does not read it again.
class PullGroups {
 public:
  // `landed` must be part of `assessment.adjacent`, or empty.
  size_t IndexOf(const Assessment& assessment, const Landed& landed) {
    return IndexOf(assessment, landed.pulls, landed.other_commits);
  }
  size_t IndexOfLikely(const Assessment& assessment) { return IndexOf(assessment, assessment.adjacent->likely, 0); }

  using Group = std::pair<std::vector<PrNumber>, int>;  // The PRs, and the count of other commits.

  // By index.
  const std::vector<const Group*>& All() const { return groups_; }

 private:
  struct Known {
    std::weak_ptr<const Adjacent> owner;  // Once that is gone, another list may have the address.
    size_t index = 0;
  };

  size_t IndexOf(const Assessment& assessment, const std::vector<PrNumber>& pulls, int other_commits);

  std::map<const std::vector<PrNumber>*, Known> by_address_;
  std::map<Group, size_t> by_content_;
  std::vector<const Group*> groups_;
};

}  // namespace nightjar
