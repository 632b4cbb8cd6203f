#include "cli/parent_branches.h"

#include <set>

namespace nightjar {
namespace {

std::string TrunkOf(const Repository& repository) {
  // A clone of a clone names whatever that had checked out as origin's default, so the usual names come first.
  std::string named = repository.OriginDefaultBranch().value_or(repository.HeadBranch());
  if (named == "main" || named == "master") return named;
  for (const char* usual : {"main", "master"}) {
    if (repository.BranchTip(usual)) return usual;
  }
  return named;
}

}  // namespace

std::vector<std::string> ParentBranches(const Repository& repository, const std::string& branch,
                                        const std::vector<PullRequest>& pulls) {
  const std::string trunk = TrunkOf(repository);
  if (branch == trunk) return {};
  std::set<std::string> parents;
  for (const PullRequest& pull : pulls) parents.insert(pull.base);
  // In a stack, a PR is aimed at another's branch.
  for (const PullRequest& pull : pulls) parents.erase(pull.head_branch);
  parents.insert(trunk);
  parents.erase(branch);
  parents.erase("");
  return {parents.begin(), parents.end()};
}

}  // namespace nightjar
