#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/history/catalog.h"
#include "analysis/history/trust.h"
#include "base/shared_map.h"
#include "model/pull_request.h"

namespace nightjar {

// All samples for one commit of a PR's branch. Untrusted runs make one for each week, so that none can change an
// earlier week's pool.
struct PrRun {
  std::string commit;
  std::string branch;
  std::optional<PrNumber> pr;
  Time time = 0;  // Of its first run; lacking that, of its arrival; lacking that, of its PR's merge.
  std::vector<SharedRun> runs;
  std::vector<Sample> values;            // By series.
  bool undated = false;                  // None of those is known, so it has no week and is left out.
  std::set<std::string> rival_machines;  // Those that measured a series which another machine measured too.

  bool Untrusted() const { return runs.front()->untrusted; }
  std::optional<double> Value(SeriesId id) const;
  bool BelongsTo(const PullRequest& pull) const;
};

// Runs of one commit that name their PR in different ways, as one.
PrRun JoinRuns(const std::vector<const PrRun*>& parts, const Catalog& catalog);

// A PR run that does not count, or not with all its values.
struct LeftOutRun {
  std::string commit;
  std::string digest;
  std::optional<PrNumber> pr;
  Time received_at = 0;
  // A run whose PR is unknown is looked at again only once its commit is a head, so it stays kUnknownPr until then.
  RunStanding standing = RunStanding::kCounts;
};

// The runs of PRs' branches that count, by owner and by week. All tracked branches share them, and so does a copy.
class PrRuns {
 public:
  using List = std::vector<const PrRun*>;
  using MergeTime = std::function<std::optional<Time>(const PrRun&)>;

  struct Changes {
    std::set<int64_t> weeks;                             // Whose pools have changed.
    std::vector<std::shared_ptr<const PrRun>> replaced;  // As they were before.
  };

  // Equal for a commit and for any prefix that may stand for it.
  static std::string KeyOf(std::string_view commit) { return std::string(commit.substr(0, kShortestCommitPrefix)); }

  // Replaces the runs of the commits that have this key. Those that count take effect with the next Refresh.
  void Set(const std::string& key, std::vector<SharedRun> counted, std::vector<LeftOutRun> left_out);
  // The runs that take their time from a merge are to be looked at again.
  void PullsChanged() { pulls_changed_ = true; }

  bool HasRunsWithoutTime() const { return !timeless_.empty(); }
  bool NeedsRefresh() const { return pulls_changed_ || !stale_.empty(); }
  Changes Refresh(const Catalog& catalog, const MergeTime& merge_time);

  List OwnedBy(const PullRequest& pull) const;
  // The members of pools. A PR has at most one untrusted run in each week, however often it was pushed to.
  List InWeeks(int64_t first, int64_t last) const;
  bool IsPooled(const PrRun& run) const;
  List AtCommit(std::string_view commit) const;
  // Those without a PR's number, by their branch's name, which may be empty.
  const SharedMap<std::string, List>& Unnumbered() const { return by_branch_; }
  List Undated() const;
  List All() const;
  // By KeyOf.
  const SharedMap<std::string, std::vector<LeftOutRun>>& LeftOut() const { return left_out_; }
  // Of a run from the store, by its commit and digest.
  RunStanding StandingOf(const Run& run) const;

 private:
  // The runs whose commits start alike, and the PR runs that they make.
  struct CommitRuns {
    std::vector<SharedRun> runs;
    std::vector<std::shared_ptr<const PrRun>> grouped;
  };

  void FindRedated(const MergeTime& merge_time);
  void Reindex(const List& removed, const List& added, Changes& changes);
  void RepoolUntrusted(const std::map<int64_t, std::set<PrNumber>>& by_week);

  SharedMap<std::string, CommitRuns> commits_;
  SharedMap<std::string, std::vector<LeftOutRun>> left_out_;
  std::set<std::string> stale_;
  std::set<std::string> timeless_;  // The commits that have a PR run with no time of its own.
  bool pulls_changed_ = false;
  SharedMap<PrNumber, List> by_pr_;
  SharedMap<std::string, List> by_branch_;
  SharedMap<int64_t, List> by_week_;
};

}  // namespace nightjar
