#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>

#include "analysis/assess/assessment.h"
#include "analysis/assess/gap_cache.h"
#include "analysis/assess/regression_cache.h"
#include "analysis/regress/bisection.h"
#include "analysis/regress/triage.h"

namespace nightjar {

// A branch's snapshot, with what it takes to assess it. Threads may share one.
struct BranchView {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Judge> judge;
  std::shared_ptr<GapCache> cache;
  std::shared_ptr<RegressionCache> regressions = std::make_shared<RegressionCache>();
};

// Assesses the PRs of one snapshot, and keeps that alive. It is cheap to make, and each reader makes its own.
class Assessor {
 public:
  explicit Assessor(BranchView view) : view_(std::move(view)), record_(snapshot(), view_.cache->findings()) {}

  const Snapshot& snapshot() const { return *view_.snapshot; }
  const Judge& judge() const { return *view_.judge; }

  Assessment Assess(const PlacedPull& pull, Detail detail);
  // Throws NotFoundError for a PR that is unknown or does not concern the branch.
  Assessment Assess(PrNumber number, Detail detail);

  // Method A runs once for each gap, and all its PRs share the result.
  std::shared_ptr<const Adjacent> ForGap(NightlyIndex gap, Detail detail);
  // The same in summary, for as long as this assessor stays where it is.
  GapReader SummaryReader();

  // The regressions, with or without a PR, whose post is a nightly from `first` on and before `end`, newest first. They
  // are as they stand now. One that only an own run shows counts where its PR landed; `end` may be one past End() to
  // take in the PRs that wait for a nightly.
  Regressions RegressionsBetween(NightlyIndex first, NightlyIndex end);
  Regressions AllRegressions();
  // Without those of own runs, which take an assessment of every PR to find.
  Regressions NightlyRegressionsBetween(NightlyIndex first, NightlyIndex end);
  // Those that have a window which holds the gap.
  Regressions RegressionsAt(NightlyIndex gap);
  // As it stood with the line through `last`.
  Regression AsOf(const Regression& regression, Place last);
  // Its post; for an own run, where its PR landed.
  Place PlaceOf(const Regression& regression) const;
  // By its id or one of its aliases. Null if there is none, as when it was withdrawn.
  std::shared_ptr<const Regression> FindRegression(std::string_view id);
  // The regressions whose `fixed_by` has this PR.
  Regressions FixesOf(const PlacedPull& pull);
  const FailureEpisodes& AllFailureEpisodes() { return view_.regressions->Episodes(snapshot()); }
  // For an open regression with more than one suspect.
  std::optional<NextProbe> ProbeFor(const Regression& regression);

  // What to measure next for a PR whose verdict is a regression, or a watch that a noisy probe has made of one. It
  // reads diffs, so it is worked out only on request.
  const std::optional<NextProbe>& ProbeFor(const Assessment& assessment);

 private:
  struct LastGap {
    NightlyIndex gap;
    std::shared_ptr<const Adjacent> adjacent;
  };

  // Null unless the run regressed on a series that no nightly has judged.
  std::shared_ptr<const Regression> RegressionOfOwnRun(const PlacedPull& pull, const Isolated& isolated);
  std::shared_ptr<const Regression> RegressionOfOwnRun(const PlacedPull& pull);

  BranchView view_;
  SuiteRecord record_;
  std::array<LastGap, 2> last_;  // For each Detail.
  // The summaries that it worked out. The cache takes nothing from a reader that has been overtaken, and PRs in the
  // order of their numbers go back and forth between gaps.
  std::map<NightlyIndex, std::shared_ptr<const Adjacent>> own_summaries_;
  std::shared_ptr<const Adjacent> probed_;
  std::optional<NextProbe> probe_;
};

}  // namespace nightjar
