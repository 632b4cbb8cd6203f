#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/history/catalog.h"
#include "analysis/history/pr_runs.h"
#include "analysis/history/pull_index.h"
#include "analysis/history/timeline.h"
#include "model/acknowledgement.h"

namespace nightjar {

// The facts about one tracked branch. The order in which they are added never shows.
// Add facts, call Refresh, then read. Not thread-safe.
class Project {
 public:
  Project(Rules rules, std::string branch, ChangedPaths changed_paths = {});
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  void Advance(LineUpdate update);
  void AddPull(PullRequest pull);
  // Runs with a PR number or another branch's name are PR runs; the rest are nightlies, unless `all_pr_runs`.
  void AddResults(Results results, bool all_pr_runs = false);
  void Acknowledge(Acknowledgement acknowledgement);
  void Reopen(int pr);

  // Returns the first place whose PRs may now have other verdicts or comments.
  std::optional<int> Refresh();

  const Rules& rules() const { return rules_; }
  const std::string& branch() const { return branch_; }
  const CommitLine& line() const { return line_; }
  const Catalog& catalog() const { return catalog_; }
  const Timeline& timeline() const { return timeline_; }
  const PullIndex& pulls() const { return pulls_; }
  const PrRuns& pr_runs() const { return pr_runs_; }
  const std::string& CommitAt(int place) const { return line_.At(place).id; }
  const Acknowledgement* FindAcknowledgement(int pr) const;

  // False for a PR that never reached this branch and was not aimed at it.
  bool Concerns(const PlacedPull& pull) const;

  // The paths that differ between two places. Null where git cannot tell.
  std::shared_ptr<const std::vector<std::string>> PathsChanged(int from, int to) const;

  // What is wrong with the facts as a whole, such as results that are left out.
  std::vector<std::string> Warnings() const;

 private:
  void Touch(int place) { touched_from_ = std::min(place, touched_from_.value_or(place)); }
  void TouchWindowsAround(int place);
  void TouchOwnersOf(const PrRun& run);

  Rules rules_;
  std::string branch_;
  ChangedPaths changed_paths_;
  CommitLine line_;
  Catalog catalog_;
  std::deque<Run> runs_;
  Timeline timeline_;
  PullIndex pulls_;
  PrRuns pr_runs_;
  std::map<int, Acknowledgement> acknowledgements_;
  std::optional<int> touched_from_;
  mutable std::map<std::pair<int, int>, std::shared_ptr<const std::vector<std::string>>> diffs_;
};

}  // namespace nightjar
