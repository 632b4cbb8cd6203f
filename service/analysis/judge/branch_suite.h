#pragma once

#include <optional>
#include <vector>

#include "analysis/judge/branch_comparison.h"
#include "analysis/judge/suite_level.h"

namespace nightjar {

// One series' nightlies before a PR, with the PR's run in the place of the next one. The methods that take a machine's
// part out of a nightly can then take it out of that run.
class RunAsNightly {
 public:
  // The series must have such a nightly, and the baseline a value.
  RunAsNightly(const SeriesStep& before, const BranchComparison& comparison, double baseline, double value);
  RunAsNightly(const RunAsNightly&) = delete;
  RunAsNightly& operator=(const RunAsNightly&) = delete;

  const SeriesStep& step() const { return step_; }

 private:
  std::vector<double> values_;
  std::vector<Place> places_;
  std::vector<MachineKey> machines_;
  SeriesStep step_;  // Points into those.
};

// One series' nightlies before the PR, with no step to judge. What follows may be the PR's own doing.
SeriesStep NightliesBefore(const Snapshot& snapshot, const BranchComparison& comparison, SeriesId id);

// What the series of one testbed and kind did in common in a PR's run, by a sample of them. It stands for the machine.
class BranchSuite {
 public:
  BranchSuite(const Snapshot& snapshot, const BranchComparison& comparison, const SeriesInfo& member);

  // Their median rise over the baseline, as a cost. Zero if they are too few, or one machine measured both sides.
  double rise() const { return rise_; }
  // The share of the pool's scatter that is left in this run once that rise is taken out: the empirical null.
  double own_share() const { return own_share_; }
  // Their level in the nightlies and in this run.
  const SuiteLevel& Level();

 private:
  struct Voter {
    Sample own;
    BaselineValue baseline;
  };

  const Snapshot& snapshot_;
  const BranchComparison& comparison_;
  std::vector<Voter> voters_;
  double rise_ = 0;
  double own_share_ = 1;
  std::optional<SuiteLevel> level_;
};

}  // namespace nightjar
