#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/assess/verdicts.h"
#include "bot/config/config.h"
#include "git/repository.h"
#include "store/store.h"

namespace nightjar {

struct TrackedBranch {
  std::unique_ptr<Project> project;
  std::unique_ptr<Verdicts> verdicts;
  std::optional<int> changed_from;  // The reconciler takes this.
};

// One repository's stored facts, in memory, for each of its tracked branches. Not thread-safe: see SharedFacts.
class RepoFacts {
 public:
  RepoFacts(const RepoConfig& config, Store& store, RepoId id);

  // Takes in what any process has stored since the last call.
  void Sync();
  // Takes in one update for each branch, in the order of the configuration; none for a branch that the mirror lacks.
  // `fetched_at` is Seq() from before the fetch that they come from, if there was one.
  void Advance(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at);
  // Has the reconciler look at every post again.
  void MarkAllChanged();

  int64_t Seq() const { return cursor_.seq; }
  // True if facts that came after the last fetch name commits that the branches lack.
  bool WantsFetch() const { return wants_fetch_at_ > 0; }
  // The PRs that may be off their branch only because of that, each with Seq() from when it was learnt of.
  const std::map<int, int64_t>& Unfetched() const { return unfetched_; }
  // The PRs that have, since the last call, come without a merge commit or been found not to be on their branch.
  std::set<int> TakeOffBranch() { return std::exchange(off_branch_, {}); }

  std::vector<TrackedBranch>& Branches() { return branches_; }
  // The first if `name` is empty. Throws NotFoundError.
  TrackedBranch& Branch(const std::string& name);
  // The branch that gives the PR its verdict: its base, else the first that has it. Null if none does.
  TrackedBranch* BranchOf(int pr);
  // The same, but throws NotFoundError.
  PullVerdict VerdictOf(int pr, Detail detail);

  // The mirror is the MirrorKeeper's to give, and to take away while it is damaged. Without one, these find nothing.
  void UseMirror(std::optional<Repository> mirror) { mirror_ = std::move(mirror); }
  std::optional<std::string> Resolve(const std::string& revision) const {
    return mirror_ ? mirror_->Resolve(revision) : std::nullopt;
  }
  std::optional<int> LastContained(const std::string& commit, const CommitLine& line) const {
    return mirror_ ? mirror_->LastContained(commit, line) : std::nullopt;
  }

 private:
  TrackedBranch MakeBranch(const std::string& name) const;
  void StartOver();
  void AddResults(Results results);
  void Refresh();

  const RepoConfig& config_;
  Store& store_;
  const RepoId id_;
  std::optional<Repository> mirror_;
  std::vector<TrackedBranch> branches_;
  FactsCursor cursor_;
  std::map<int, int64_t> unfetched_;
  std::set<int> off_branch_;
  int64_t wants_fetch_at_ = 0;
};

// RepoFacts behind a lock, for the reconciler and the API. Webhooks never wait for it.
class SharedFacts {
 public:
  template <typename... Arguments>
  explicit SharedFacts(Arguments&&... arguments) : facts_(std::forward<Arguments>(arguments)...) {}

  template <typename Work>
  auto With(const Work& work) {
    const std::lock_guard lock(mutex_);
    return work(facts_);
  }

  // The same, with all that has been acknowledged so far taken in.
  template <typename Work>
  auto WithLatest(const Work& work) {
    const std::lock_guard lock(mutex_);
    facts_.Sync();
    return work(facts_);
  }

 private:
  std::mutex mutex_;
  RepoFacts facts_;
};

// True for a run that is not a nightly of a tracked branch.
bool IsPrRun(const RepoConfig& config, const Run& run);

}  // namespace nightjar
