#include "analysis/history/pull_heads.h"

#include <functional>

namespace nightjar {
namespace {

size_t HashOfBranch(std::string_view branch) { return std::hash<std::string_view>()(branch); }
size_t HashOfCommit(std::string_view commit) { return HashOfBranch(commit.substr(0, kShortestCommitPrefix)); }

}  // namespace

std::vector<const PlacedPull*> PullHeads::OwnersOf(const PrRun& run, const PullIndex& pulls) {
  std::vector<const PlacedPull*> owners;
  const auto consider = [&](PrNumber number) {
    const PlacedPull* pull = pulls.Find(number);
    if (pull != nullptr && pull->Merged() && run.BelongsTo(*pull)) owners.push_back(pull);
  };
  if (run.pr) {
    consider(*run.pr);
    return owners;
  }
  for (const PrNumber number : std::exchange(unindexed_, {})) {
    const PlacedPull& pull = *pulls.Find(number);
    if (!pull.head_branch.empty()) by_head_.emplace(HashOfBranch(pull.head_branch), number);
    if (!pull.head_commit.empty()) by_head_.emplace(HashOfCommit(pull.head_commit), number);
  }
  const size_t hash = run.branch.empty() ? HashOfCommit(run.commit) : HashOfBranch(run.branch);
  for (auto entry = by_head_.lower_bound({hash, PrNumber()}); entry != by_head_.end() && entry->first == hash;
       ++entry) {
    consider(entry->second);
  }
  return owners;
}

std::optional<Time> PullHeads::MergeTimeOf(const PrRun& run, const PullIndex& pulls) {
  // Where a branch's name has served several PRs, only the head commit tells whose run it is.
  std::set<Time> of_branch, at_head;
  for (const PlacedPull* pull : OwnersOf(run, pulls)) {
    (SameCommit(run.commit, pull->head_commit) ? at_head : of_branch).insert(*pull->merged_at);
  }
  if (!at_head.empty()) return *at_head.begin();
  return of_branch.size() == 1 ? std::optional(*of_branch.begin()) : std::nullopt;
}

}  // namespace nightjar
