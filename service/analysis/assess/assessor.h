#pragma once

#include <array>
#include <memory>
#include <optional>

#include "analysis/assess/assessment.h"
#include "analysis/assess/bisection.h"
#include "analysis/assess/gap_cache.h"

namespace nightjar {

// A branch's snapshot, with what it takes to assess it. Threads may share one.
struct BranchView {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Judge> judge;
  std::shared_ptr<GapCache> cache;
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

  // The regressions, with or without a PR, whose post is a nightly from `first` on and before `end`, newest first. They
  // are as they stand now. One that only an own run shows counts where its PR landed; `end` may be one past End() to
  // take in the PRs that wait for a nightly.
  std::vector<std::shared_ptr<const Regression>> RegressionsBetween(NightlyIndex first, NightlyIndex end);
  std::vector<std::shared_ptr<const Regression>> AllRegressions();
  // By its id or one of its aliases. Null if there is none, as when it was withdrawn.
  std::shared_ptr<const Regression> FindRegression(std::string_view id);
  // The regressions whose `fixed_by` has this PR.
  std::vector<std::shared_ptr<const Regression>> FixesOf(const PlacedPull& pull);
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

  BranchView view_;
  SuiteRecord record_;
  std::array<LastGap, 2> last_;  // For each Detail. The cache takes nothing from a reader that has been overtaken.
  std::shared_ptr<const Adjacent> probed_;
  std::optional<NextProbe> probe_;
};

}  // namespace nightjar
