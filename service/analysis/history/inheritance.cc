#include "analysis/history/inheritance.h"

#include <utility>

namespace nightjar {

void Inheritance::Add(std::optional<size_t> owner, SharedRun run) {
  if (owner && heirs_.size() == 1) return;
  unplaced_.push_back(all_.emplace_back(OwnedRun{owner, std::move(run)}));
}

void Inheritance::Remove(const std::set<std::string>& digests) {
  const auto withdrawn = [&](const SharedRun& run) { return digests.contains(run->digest); };
  for (std::vector<OwnedRun>* runs : {&all_, &unplaced_}) {
    std::erase_if(*runs, [&](const OwnedRun& one) { return withdrawn(one.run); });
  }
  for (Heir& heir : heirs_) std::erase_if(heir.waiting, withdrawn);
}

void Inheritance::StartOver() {
  unplaced_ = all_;
  for (Heir& heir : heirs_) heir = {};
}

std::vector<std::vector<SharedRun>> Inheritance::TakeDue(const std::vector<const CommitLine*>& lines) {
  std::vector<std::vector<SharedRun>> due(heirs_.size());
  const auto offer = [&](size_t branch, const SharedRun& run) {
    (lines[branch]->Find(run->commit).OnLine() ? due[branch] : heirs_[branch].waiting).push_back(run);
  };
  for (size_t branch = 0; branch < heirs_.size(); ++branch) {
    if (!std::exchange(heirs_[branch].line_grew, false)) continue;
    for (const SharedRun& run : std::exchange(heirs_[branch].waiting, {})) offer(branch, run);
  }
  std::erase_if(unplaced_, [&](const OwnedRun& one) {
    if (one.owner && !lines[*one.owner]->Find(one.run->commit).OnLine()) return false;
    for (size_t branch = one.owner ? 1 : 0; branch < heirs_.size(); ++branch) {
      if (branch != one.owner) offer(branch, one.run);
    }
    return true;
  });
  return due;
}

}  // namespace nightjar
