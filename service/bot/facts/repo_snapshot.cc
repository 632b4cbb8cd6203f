#include "bot/facts/repo_snapshot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {

const BranchView& RepoSnapshot::Branch(const std::string& name) const {
  std::vector<std::string_view> tracked;
  for (const BranchView& branch : branches) {
    if (name.empty() || branch.snapshot->branch() == name) return branch;
    tracked.emplace_back(branch.snapshot->branch());
  }
  throw NotFoundError(fmt::format("branch: {} is not tracked; these are: {}", Quoted(name), fmt::join(tracked, ", ")));
}

const BranchView* RepoSnapshot::FindBranchOf(PrNumber pr) const {
  const BranchView* first_with_it = nullptr;
  for (const BranchView& branch : branches) {
    const PlacedPull* pull = branch.snapshot->pulls().Find(pr);
    if (pull == nullptr) return nullptr;
    if (branch.snapshot->Awaits(*pull)) return &branch;
    if (!pull->Merged()) continue;
    if (pull->base == branch.snapshot->branch()) return &branch;
    if (pull->Mapped() && first_with_it == nullptr) first_with_it = &branch;
  }
  return first_with_it;
}

const BranchView& RepoSnapshot::BranchOf(PrNumber pr) const {
  const BranchView* branch = FindBranchOf(pr);
  if (branch == nullptr) throw NotFoundError(fmt::format("no PR {} is known to be merged into a tracked branch", pr));
  return *branch;
}

}  // namespace nightjar
