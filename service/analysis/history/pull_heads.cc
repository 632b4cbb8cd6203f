#include "analysis/history/pull_heads.h"

#include <algorithm>
#include <functional>

namespace nightjar {
namespace {

size_t HashOfBranch(std::string_view branch) { return std::hash<std::string_view>()(branch); }
size_t HashOfCommit(std::string_view commit) { return HashOfBranch(commit.substr(0, kShortestCommitPrefix)); }

}  // namespace

void PullHeads::Note(PrNumber number) {
  unindexed_.push_back(number);
  highest_ = std::max(highest_, number);
}

std::vector<const PlacedPull*> PullHeads::Candidates(size_t hash, const PullIndex& pulls) {
  for (const PrNumber number : std::exchange(unindexed_, {})) {
    const PlacedPull& pull = *pulls.Find(number);
    if (!pull.head_branch.empty()) by_head_.emplace(HashOfBranch(pull.head_branch), number);
    if (!pull.head_commit.empty()) by_head_.emplace(HashOfCommit(pull.head_commit), number);
    for (const std::string& head : pull.former_heads) by_head_.emplace(HashOfCommit(head), number);
  }
  std::vector<const PlacedPull*> found;
  for (auto entry = by_head_.lower_bound({hash, PrNumber()}); entry != by_head_.end() && entry->first == hash;
       ++entry) {
    found.push_back(pulls.Find(entry->second));
  }
  return found;
}

VettedRun PullHeads::Vet(const Run& run, const PullIndex& pulls) {
  if (!run.untrusted) return {RunStanding::kCounts, run.pr, run.commit};
  const PlacedPull* pull = run.pr ? pulls.Find(*run.pr) : nullptr;
  if (!run.pr) {
    // The oldest PR that takes it, so that opening another with the same head cannot take it away.
    for (const PlacedPull* one : Candidates(HashOfCommit(run.commit), pulls)) {
      if (one->head_branch != run.branch || one->FindHead(run.commit) == nullptr) continue;
      if (StandingIn(pull, run) != RunStanding::kCounts) pull = one;
    }
  }
  const std::string* head = pull == nullptr ? nullptr : pull->FindHead(run.commit);
  if (head == nullptr) return {StandingIn(pull, run), run.pr, run.commit};
  return {StandingIn(pull, run), pull->number, *head};
}

std::vector<const PlacedPull*> PullHeads::OwnersOf(const PrRun& run, const PullIndex& pulls) {
  std::vector<const PlacedPull*> owners =
      run.pr ? std::vector{pulls.Find(*run.pr)}
             : Candidates(run.branch.empty() ? HashOfCommit(run.commit) : HashOfBranch(run.branch), pulls);
  std::erase_if(owners,
                [&](const PlacedPull* pull) { return pull == nullptr || !pull->Merged() || !run.BelongsTo(*pull); });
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
