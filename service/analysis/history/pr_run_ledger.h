#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/history/pr_runs.h"
#include "analysis/history/pull_heads.h"
#include "analysis/history/series_claims.h"

namespace nightjar {

// Stands for the list of series that came with an upload. The store keeps equal lists once.
struct SeriesListSize {
  size_t hash = 0;
  size_t bytes = 0;
};

SeriesListSize SizeOfList(const std::vector<Series>& series);

// Every PR run as it was sent. It passes on those that count, and looks again whenever a PR, a nightly or another run
// may have changed that. Only the writer needs this, so it is no part of a snapshot.
class PrRunLedger {
 public:
  struct Entry {
    Run sent;  // Without its samples, which are the next two.
    std::vector<ClaimId> claims;
    std::vector<double> values;
    SeriesListSize list;
    std::optional<VettedRun> vetted;  // Empty until the next Refresh.
    SharedRun counted;                // Null if nothing of it counts.
    bool superseded = false;          // That lacks values, because a trusted run has their series.
  };

  // `runs` have samples, of `series`.
  void Add(std::vector<Run> runs, const std::vector<Series>& series, const Catalog& catalog);
  void Remove(const std::set<std::string>& digests);
  void PullChanged(const PullRequest& pull);
  void NightliesChanged() { claims_.NightliesChanged(); }

  // Brings `catalog` and `pr_runs` up to date. Both then need their own Refresh.
  void Refresh(PullHeads& heads, const PullIndex& pulls, CopyOnWrite<Catalog>& catalog, CopyOnWrite<PrRuns>& pr_runs);

  // By PrRuns::KeyOf.
  const std::map<std::string, std::vector<Entry>>& entries() const { return by_commit_; }
  const SeriesClaims& claims() const { return claims_; }

 private:
  void Vet(std::vector<Entry>& entries, PullHeads& heads, const PullIndex& pulls);
  void Hold(const Entry& entry);
  void Unbind(const std::set<ClaimId>& changed);
  SharedRun Bind(const Entry& entry, const std::set<SeriesId>& superseded) const;
  std::set<SeriesId> Superseded(const Entry& entry, const std::vector<Entry>& of_commit, const PullIndex& pulls,
                                const Catalog& catalog) const;
  void PassOn(const std::string& key, const PullIndex& pulls, const Catalog& catalog, PrRuns& pr_runs);

  std::map<std::string, std::vector<Entry>> by_commit_;
  std::set<std::string> stale_;
  SeriesClaims claims_;
  bool lost_a_run_ = false;  // One was removed, or has ceased to count.
};

}  // namespace nightjar
