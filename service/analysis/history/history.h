#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/history/inheritance.h"
#include "analysis/history/pr_run_usage.h"
#include "analysis/history/pull_heads.h"
#include "analysis/history/snapshot.h"

namespace nightjar {

// The writer of one repository's facts. Add facts, then Publish. One thread at a time.
class History {
 public:
  // A branch's new snapshot, and the first place whose PRs may be assessed otherwise than in the one before.
  struct Revision {
    std::shared_ptr<const Snapshot> snapshot;
    std::optional<Place> changed_from;
    std::optional<Place> changed_without_pr_runs_from;  // The same, had no PR run come or gone.
  };

  // Branches go by their index in `branches` from here on. For `points_ahead`, see Timeline.
  History(std::shared_ptr<const Rules> rules, std::vector<std::string> branches, int points_ahead, CloneLookups clone);

  // Names branches whose lines are not at hand, and whose nightlies are inherited all the same. Call it first.
  void InheritFrom(std::vector<std::string> branches) { parents_ = std::move(branches); }
  // Has the snapshots treat open PRs as unknown.
  void LeaveOpenPulls() { common_.assesses_open_pulls = false; }
  void Advance(size_t branch, LineUpdate update);
  void AddPull(PullRequest pull);
  // Runs with a PR number or an untracked branch's name are PR runs; the rest are nightlies, unless `all_pr_runs`.
  void AddResults(Results results, bool all_pr_runs = false);
  // Takes out the runs that have these digests, and touches only what they were part of.
  void WithdrawRuns(const std::set<std::string>& digests);
  // See Catalog::Restate.
  void RestateSeries(const std::vector<Series>& in_force);
  void Acknowledge(Acknowledgement acknowledgement);
  void Reopen(PrNumber pr);
  // Replaces any of the same kind and subject.
  void Decide(TriageDecision decision);
  void Withdraw(TriageDecision::Kind kind, const std::string& subject);
  void SetUnfetched(std::set<PrNumber> numbers);
  // Keeps only the lines, which come from git.
  void ForgetStoredFacts();

  // As they stand, published or not.
  const CommitLine& line(size_t branch) const { return *drafts_[branch].facts.line; }
  // It has the series of PR runs only once they are published.
  const Catalog& catalog() const { return *common_.catalog; }

  // Against the facts as they were last published.
  UploadWeight Weigh(const Results& untrusted) {
    return WeighUpload(untrusted, ledger_, catalog(), heads_, AnyPulls());
  }

  // One for each branch.
  std::vector<Revision> Publish();

 private:
  struct Draft {
    BranchFacts facts;
    bool timeline_stale = false;
    std::optional<Place> changed_from;
    std::optional<Place> reverts_stale_from;
  };

  // Where the values of one of a file's series go.
  struct Target {
    SeriesId id = 0;
    double divisor = 1;
  };

  Target TargetOf(const Series& series);
  void AddNightly(SharedRun run);
  void HandDownRuns();
  void RefreshBranch(Draft& draft) const;
  void RefreshPrRuns();
  void TouchWindowsAround(Draft& draft, Place place) const;
  void TouchPull(PrNumber number);
  void TouchSubjectOf(const TriageDecision& decision);
  void TouchOwnersOf(const PrRun& run);
  // Every branch has every PR; only their places differ.
  const PullIndex& AnyPulls() const { return *drafts_.front().facts.pulls; }

  std::vector<std::string> branches_;
  std::vector<std::string> parents_;
  int points_ahead_;
  CommonFacts common_;
  std::vector<Draft> drafts_;
  Inheritance inheritance_;
  PullHeads heads_;
  PrRunLedger ledger_;
  bool series_decided_ = false;  // The catalog has yet to hear of a mute or a retirement.
  int64_t version_ = 0;
  std::vector<Revision> published_;  // Kept alive, as CopyOnWrite asks.
};

}  // namespace nightjar
