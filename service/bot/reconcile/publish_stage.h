#pragma once

#include <map>
#include <optional>
#include <set>

#include "bot/publish/chat_commands.h"
#include "bot/publish/publisher.h"
#include "bot/reconcile/job_queue.h"
#include "bot/reconcile/poll_stage.h"
#include "bot/reconcile/regression_watch.h"

namespace nightjar {

// Turns changed facts and people's commands into jobs, and runs those.
class PublishStage {
 public:
  PublishStage(Pass& pass, Outlets& outlets, PollStage& poll)
      : pass_(pass), log_(*outlets.log), poll_(poll), publisher_(pass.repo, outlets), queue_(pass) {}

  // For when the lead has been taken or lost: whoever published meanwhile may have left anything undone.
  void StartOver();
  void RetryGivenUp() { publisher_.RetryGivenUp(); }

  // Throws StoreError, and then loses no change.
  void QueueChanges();
  // For `mirror_behind`, see Policy.
  void Run(bool mirror_behind);
  Instant NextDue() const { return queue_.NextDue(); }
  // True after a command, as the next on its thread may be waiting, and a recheck leaves no fact behind.
  bool HasUnqueuedWork() const { return ran_command_; }

  // Ends a pass. Shows in the repository's health and in the metrics what is still owed.
  void Report(bool leading, bool mirror_behind);

 private:
  void QueueFacts(const RepoSnapshot& facts, const FactChanges& changes);
  void QueueRegressions(const RepoSnapshot& facts, const BranchView& branch, std::optional<Place> from);
  void QueueFailures(const RepoSnapshot& facts, const BranchView& branch, Place from, bool all_issues);
  // Those before `end` whose nightlies may show the failure.
  void QueuePullsOf(const RepoSnapshot& facts, const BranchView& branch, const FailureEpisode& episode, Place end);
  void QueuePull(const RepoSnapshot& facts, const BranchView& branch, const PlacedPull& pull);
  void QueueOpenPulls(const RepoSnapshot& facts);
  void QueueJobOf(const Assessment& assessment);
  bool IsFollowed(const PlacedPull& pull) const;
  void QueueSummary(const Snapshot& snapshot, Place place);
  bool HoldsJobOf(PrNumber pr) const;
  void QueueCommands();
  void CountHeldBack(JobQueue::Standing& standing) const;
  std::optional<Instant> RunJob(const Job& job, bool mirror_behind);
  std::optional<Instant> RunRegression(const Job& job, bool mirror_behind);
  std::optional<Instant> RunFailure(const Job& job, bool mirror_behind);
  void RunCommand(int64_t id);

  Pass& pass_;
  PostLog& log_;
  PollStage& poll_;
  Publisher publisher_;
  ChatCommands chat_{pass_.repo, publisher_};
  JobQueue queue_;
  bool ran_command_ = false;
  int64_t version_ = 0;                          // Of the snapshot whose open PRs were last queued.
  std::optional<std::set<PrNumber>> commented_;  // Their comments are kept right, even if from before `comment_since`.
  std::map<std::string, RegressionWatch> watches_;  // By branch.
  // By branch and id, a hash of each failure as it last stood. Its end lies far from its PRs, as a regression's does.
  std::map<std::string, std::map<std::string, std::string>> failure_marks_;
  std::map<int64_t, ChatCommand> commands_;
};

}  // namespace nightjar
