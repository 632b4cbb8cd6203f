#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bot/publish/outbox.h"
#include "bot/publish/pass_memo.h"

namespace nightjar {

// What one of the service's issues follows.
struct IssueSubject {
  std::string branch;
  std::string id;  // Of a regression, which may since have become an alias; or of a failure.
  bool failure = false;
};

// Brings posts into line with the current snapshot: it gathers what a plan is made from, and has the outbox carry it
// out. One thread at a time.
class Publisher {
 public:
  Publisher(WatchedRepo& repo, Outlets& outlets) : repo_(repo), outlets_(outlets), outbox_(repo, outlets) {}

  // Each returns when to call again, if there is something to wait for. For `mirror_behind`, see Policy.
  std::optional<Instant> PublishPull(PrNumber pr, bool mirror_behind, Instant now);
  // These two withdraw the issue of an id that stands for nothing any more.
  std::optional<Instant> PublishRegression(const std::string& branch, const std::string& id, bool mirror_behind,
                                           Instant now);
  std::optional<Instant> PublishFailure(const std::string& branch, const std::string& id, bool mirror_behind,
                                        Instant now);
  std::optional<Instant> PublishSummary(const std::string& branch, const std::string& commit, Instant now);
  std::optional<Instant> PublishReruns(const std::string& branch, Instant now);
  std::optional<Instant> PublishSilence(const std::string& branch, bool mirror_behind, Instant now);

  // Has the workflow measure an open PR, once for each command. Throws Objection if it cannot.
  void MeasureHead(const PullRequest& pull, int64_t command, const std::vector<std::string>& scenarios, Instant now);

  // It is shared until the pass ends, or until the branch has another snapshot.
  std::shared_ptr<PassMemo> MemoOf(const BranchView& branch);
  // Lets go of the snapshots.
  void EndPass() { memos_.clear(); }

  // The PRs with an edit that was held back until now. Each is returned once.
  std::vector<PrNumber> TakeReleased(Instant now);

  // To be called at the start and after a change of rules, before any regression is published.
  void NoteAudience(const RepoSnapshot& facts, Instant now);

  // Has the PR's comment written anew when it is next published, by the rules in force.
  void RequestComment(PrNumber pr);
  // The same for an issue.
  void RequestIssue(const IssueSubject& issue);
  // The PRs that have a comment, or for which one was asked.
  std::set<PrNumber> Commented();
  // The places of the commits whose summaries stand for runs that have all been retracted.
  std::vector<Place> RetractedSummaries(const Snapshot& snapshot);
  // The ids that the branch's issues of this kind were opened under.
  std::vector<std::string> IdsWithIssues(PostKind kind, const std::string& branch);
  // The number of a failure's issue, if it has one.
  std::optional<int> IssueOfFailure(Assessor& assessor, const std::string& id);
  // Empty for an issue that the service did not open.
  std::optional<IssueSubject> SubjectOfIssue(int number);

  // If any post was given up, has all of them looked at again.
  void RetryGivenUp();

  Outbox& outbox() { return outbox_; }
  Forge& forge() { return *outlets_.forge; }

 private:
  Policy PolicyInForce(bool mirror_behind) const;
  // Of any branch, under its id or an alias.
  Posts PostsOf(const Regression& regression);
  Posts PostsOf(Assessor& assessor, const FailureEpisode& episode);
  std::optional<int> IssueOf(const Regression& regression);
  // Files the issues of an id that is gone under the regression that has taken its place, and returns that. Null if
  // there is none, or if an issue is left to be withdrawn.
  std::shared_ptr<const Regression> PassIssuesOn(Assessor& assessor, const std::string& id);
  std::optional<Time> LastRetractedArrival(const Snapshot& snapshot, Time now) const;

  WatchedRepo& repo_;
  Outlets& outlets_;
  Outbox outbox_;
  std::map<std::string, std::shared_ptr<PassMemo>> memos_;  // By branch.
  std::map<PrNumber, Instant> held_until_;
};

}  // namespace nightjar
