#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/history/catalog.h"
#include "base/shared_map.h"
#include "model/pull_request.h"

namespace nightjar {

// All samples for one commit of a PR's branch.
struct PrRun {
  std::string commit;
  std::string branch;
  std::optional<PrNumber> pr;
  Time time = 0;  // Of its first run; lacking that, of its arrival; lacking that, of its PR's merge.
  std::vector<SharedRun> runs;
  std::vector<Sample> values;            // By series.
  bool undated = false;                  // None of those is known, so it has no week and is left out.
  std::set<std::string> rival_machines;  // Those that measured a series which another machine measured too.

  std::optional<double> Value(SeriesId id) const;
  bool BelongsTo(const PullRequest& pull) const;
};

// Runs of one commit that name their PR in different ways, as one.
PrRun JoinRuns(const std::vector<const PrRun*>& parts, const Catalog& catalog);

// The runs of PRs' branches, by owner and by week. All tracked branches share them, and so does a copy.
class PrRuns {
 public:
  using List = std::vector<const PrRun*>;
  using MergeTime = std::function<std::optional<Time>(const PrRun&)>;

  struct Changes {
    std::set<int64_t> weeks;                             // Whose pools have changed.
    std::vector<std::shared_ptr<const PrRun>> replaced;  // As they were before.
  };

  // These take effect with the next Refresh.
  void Add(SharedRun run);
  void Remove(const std::set<std::string>& digests);
  // The runs that take their time from a merge are to be looked at again.
  void PullsChanged() { pulls_changed_ = true; }

  bool HasRunsWithoutTime() const { return !timeless_.empty(); }
  bool NeedsRefresh() const { return pulls_changed_ || !stale_.empty(); }
  Changes Refresh(const Catalog& catalog, const MergeTime& merge_time);

  List OwnedBy(const PullRequest& pull) const;
  List InWeeks(int64_t first, int64_t last) const;
  List AtCommit(std::string_view commit) const;
  // Those without a PR's number, by their branch's name, which may be empty.
  const SharedMap<std::string, List>& Unnumbered() const { return by_branch_; }
  List Undated() const;

 private:
  // The runs whose commits start alike, and the PR runs that they make.
  struct CommitRuns {
    std::vector<SharedRun> runs;
    std::vector<std::shared_ptr<const PrRun>> grouped;
  };

  void FindRedated(const MergeTime& merge_time);
  void Index(const PrRun& run, bool present, Changes& changes);

  SharedMap<std::string, CommitRuns> commits_;
  std::set<std::string> stale_;
  std::set<std::string> timeless_;  // The commits that have a PR run with no time of its own.
  bool pulls_changed_ = false;
  SharedMap<PrNumber, List> by_pr_;
  SharedMap<std::string, List> by_branch_;
  SharedMap<int64_t, List> by_week_;
};

}  // namespace nightjar
