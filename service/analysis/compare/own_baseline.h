#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/pull_pool.h"
#include "analysis/judge/branch_judge.h"

namespace nightjar {

// What a PR's own run is held against.
enum class Against : uint8_t {
  kPool,       // The other PRs' runs of its week.
  kNightly,    // The last nightly that its merge base contains.
  kMergeBase,  // A PR run of that commit itself.
};

// As in JSON, such as "merge-base".
std::string_view Name(Against against);

// True for a run of the PR's that measured the tracked branch before it, and not the PR.
bool MeasuresBase(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& run);

// The baseline of a PR's own run: a run of its merge base if there is one, else the nightly or the pool, as the rules
// say. It is quickest when asked for series by ascending id. One thread at a time.
class OwnBaseline {
 public:
  OwnBaseline(const Snapshot& snapshot, const PlacedPull& pull, const PrRun& own_run);

  Against against() const { return against_; }
  // That of the merge base's run, or of the nightly. Empty for the pool, and if no nightly is early enough.
  std::string Commit() const;
  // True if the clone lacks the PR's head, so that the time of its run had to stand in for the merge base.
  bool guessed() const { return guessed_; }

  BaselineValue Of(SeriesId id);
  // What the runs behind that value say of another series.
  std::optional<double> Beside(SeriesId id, SeriesId other);
  // Those runs, for each commit.
  std::vector<const std::vector<SharedRun>*> RunsOf(SeriesId id);

  // For the learned judge. It points to this object.
  BranchComparison Comparison();

 private:
  const PrRun* FindPairedRun() const;
  void FindMergeBase();
  // The nightly that a series is held against.
  std::optional<Place> NightlyOf(SeriesId id) const;
  // Empty for a run of the merge base, which holds whatever the head inherits.
  std::optional<BaseReadings> BaseOf(SeriesId id);

  const Snapshot& snapshot_;
  const PlacedPull& pull_;
  const PrRun& own_run_;
  Against against_ = Against::kPool;
  std::optional<PullPool> pool_;
  const PrRun* paired_ = nullptr;
  Place before_;  // The first place that is not the baseline's: for a pool or a pair, the PR's own or the line's end.
  bool guessed_ = false;
};

}  // namespace nightjar
