#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/history/catalog.h"
#include "analysis/history/pull_index.h"

namespace nightjar {

// All samples for one commit of a PR's branch.
struct PrRun {
  std::string commit;
  std::string branch;
  std::optional<int> pr;
  Time time = 0;  // Of its first run; lacking that, of its arrival; lacking that, of its PR's merge.
  std::vector<const Run*> runs;
  std::vector<Sample> values;  // By series.
  bool undated = false;        // None of those is known, so it has no week and is left out.

  std::optional<double> Value(SeriesId id) const;
  bool BelongsTo(const PullRequest& pull) const;
};

// Runs of one commit that name their PR in different ways, as one.
PrRun JoinRuns(const std::vector<const PrRun*>& parts, const Catalog& catalog);

// The runs of PRs' branches, by owner and by week.
class PrRuns {
 public:
  // `run` must outlive this. It shows after the next Refresh.
  void Add(const Run* run);
  // Has the next Refresh look again at the runs that take their time from a merge.
  void PullsChanged() { pulls_changed_ = true; }
  // Returns the weeks whose pools have changed.
  std::set<int64_t> Refresh(const Catalog& catalog, PullIndex& pulls);

  std::vector<const PrRun*> OwnedBy(const PullRequest& pull) const;
  std::vector<const PrRun*> InWeeks(int64_t first, int64_t last) const;
  std::vector<const PrRun*> AtCommit(std::string_view commit) const;
  // Those without a PR's number, by their branch's name, which may be empty.
  const std::unordered_map<std::string, std::vector<const PrRun*>>& Unnumbered() const { return by_branch_; }
  std::vector<const PrRun*> Undated() const;
  bool Empty() const { return commits_.empty(); }

 private:
  // The runs whose commits start alike, and the PR runs that they make.
  struct CommitRuns {
    std::vector<const Run*> runs;
    std::deque<PrRun> grouped;
  };

  void FindRedated(PullIndex& pulls);
  // Notes the week, whose pool changes.
  void Index(const PrRun& run, bool present, std::set<int64_t>& weeks);

  std::map<std::string, CommitRuns, std::less<>> commits_;
  std::set<std::string> stale_;
  std::set<std::string> timeless_;  // The commits that have a PR run with no time of its own.
  bool pulls_changed_ = false;
  std::unordered_map<int, std::vector<const PrRun*>> by_pr_;
  std::unordered_map<std::string, std::vector<const PrRun*>> by_branch_;
  std::map<int64_t, std::vector<const PrRun*>> by_week_;
};

}  // namespace nightjar
