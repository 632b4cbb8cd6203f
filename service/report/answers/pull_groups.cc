#include "report/answers/pull_groups.h"

namespace nightjar {

size_t PullGroups::IndexOf(const Assessment& assessment, const std::vector<PrNumber>& pulls, int other_commits) {
  Known& known = by_address_[&pulls];
  if (known.owner.expired()) {
    const auto [entry, is_new] = by_content_.try_emplace({pulls, other_commits}, groups_.size());
    if (is_new) groups_.push_back(&entry->first);
    known = {assessment.adjacent, entry->second};
  }
  return known.index;
}

}  // namespace nightjar
