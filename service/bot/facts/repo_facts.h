#pragma once

// bot/facts: how facts get in. Handlers, the Poller and the WarehouseSource write them to the store, and the
// MirrorKeeper reads the branches from git. RepoFacts follows both, and publishes a RepoSnapshot after each change.
// A WatchedRepo is what the handlers and the reconciler of one repository share.

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "analysis/assess/project.h"
#include "bot/config/config.h"
#include "bot/facts/repo_snapshot.h"
#include "git/shared_repository.h"

namespace nightjar {

// What the reconciler has yet to look at.
struct FactChanges {
  std::vector<std::optional<Place>> changed_from;  // For each branch.
  // PRs that came without a merge commit, or were found not to be on their branch.
  std::set<PrNumber> off_branch;
  bool runs_withdrawn = false;
};

// One repository's stored facts, in memory. Thread-safe. One thread at a time builds the next snapshot; the others go
// on reading theirs meanwhile.
class RepoFacts {
 public:
  RepoFacts(const RepoConfig& config, Store& store, RepoId id);

  // The last that was published. It never waits for a writer.
  std::shared_ptr<const RepoSnapshot> Current() const;
  // One with all that any process has stored so far. If the current one lacks some, this builds the next.
  std::shared_ptr<const RepoSnapshot> Latest();

  // Takes in one update for each branch, in the order of the configuration; none for a branch that the mirror lacks.
  // `fetched_at` is the cursor's `seq` from before the fetch that they come from, if there was one.
  // With `rules` other than those in force, all the facts are taken in anew under them. Throws StoreError, and then
  // nothing has changed.
  void Advance(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at,
               std::optional<Rules> rules = std::nullopt);

  // What untrusted runs would add to all that is stored so far.
  UploadWeight Weigh(const Results& untrusted);
  // True from when taking in facts has failed for lack of memory until it next succeeds.
  bool OutOfMemory() const { return out_of_memory_; }

  // Has the reconciler look at every post again.
  void MarkAllChanged();
  // The current snapshot, and what has changed in it since the last call.
  std::pair<std::shared_ptr<const RepoSnapshot>, FactChanges> TakeChanges();

  // The MirrorKeeper gives it a clone, and takes that away while it is damaged.
  SharedRepository& mirror() { return *mirror_; }

 private:
  struct UnfetchedPull {
    int64_t learnt_at = 0;  // A `seq`.
    size_t branch = 0;
    std::string merge_commit;
  };

  // These two need the writer's lock.
  void CatchUp();
  // If `change` throws, memory may hold half of it, so the next CatchUp reads all the facts anew.
  void Change(const std::function<void()>& change);
  Project EmptyProject(Rules rules) const;
  // Puts a project with the same lines and no other facts in place of the present one.
  void StartOverUnder(Rules rules);
  void TakeIn(NewFacts facts, FactChanges& changes);
  void TakeInLines(std::vector<std::optional<LineUpdate>> updates, std::optional<int64_t> fetched_at,
                   std::optional<NewFacts> all_facts);
  void NoteIfUnfetched(const PullRequest& pull, FactChanges& changes);
  bool LineHas(size_t branch, const std::string& commit);
  void Publish(FactChanges changes);

  const RepoConfig& config_;
  Store& store_;
  const RepoId id_;
  const std::shared_ptr<SharedRepository> mirror_ = std::make_shared<SharedRepository>();

  std::mutex writer_mutex_;  // Guards the next five.
  Project project_;
  FactsCursor cursor_;
  std::map<PrNumber, UnfetchedPull> unfetched_;
  std::optional<int64_t> wants_fetch_at_;  // A `seq`.
  bool half_changed_ = false;
  std::atomic<bool> out_of_memory_ = false;

  mutable std::mutex published_mutex_;  // Guards the next two, and is held only to copy or swap them.
  std::shared_ptr<const RepoSnapshot> current_;
  FactChanges untaken_;
};

// Gives a history the PRs, runs and decisions among `facts`.
void AddStoredFacts(NewFacts facts, History& history);

// True for a run that is not a nightly of a tracked branch.
inline bool IsPrRun(const RepoConfig& config, const Run& run) { return !NightlyBranchOf(run, config.branches); }

}  // namespace nightjar
