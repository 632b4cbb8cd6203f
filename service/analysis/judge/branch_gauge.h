#pragma once

#include <optional>
#include <vector>

#include "analysis/judge/branch_suite.h"
#include "analysis/judge/noise_model.h"

namespace nightjar {

// Measures the change of one series in a PR's run against its noise, in standard errors. Each score is the lesser of
// two: by the series' nightlies, and by the scatter of the pool.
class BranchGauge {
 public:
  // The baseline must have a value.
  BranchGauge(const Snapshot& snapshot, const BranchComparison& comparison, SeriesId id, const BaselineValue& baseline);

  const SeriesStep& step() const { return step_; }
  bool IsYoung() const { return std::cmp_less(costs_.size(), rules_.min_history); }

  // As measured, with the difference between machines as part of the noise. `allowed` is a cost that is taken off
  // first. Infinite if no noise is known.
  double Score(double value, double allowed = 0) const;
  // With the machine's part taken out of the rise and of the noise. On hosted runners, that is most of both.
  // Zero if less than `least_pct` is left. Not for a young series.
  double NetScore(double value, BranchSuite& suite, double least_pct) const;
  // How far `value` falls short of a step of `pct` percent from the baseline.
  double ScoreBelow(double value, double pct) const;

  // True if the nightlies keep visiting a level that far away, on either side of their present one.
  bool IsFamiliar(double value) const;
  bool IsUnderEdge(double value) const;

 private:
  void Fit();
  double Rise(double value) const { return scale_->CostOf(value) - from_cost_; }

  const BranchComparison& comparison_;
  const SeriesInfo& series_;
  const BaselineValue baseline_;
  const double from_;
  const SeriesStep step_;
  LearnedRules rules_;
  std::optional<CostScale> scale_;  // Empty with too few nightlies, and then so is the rest.
  std::vector<double> costs_;
  NoiseModel model_;
  double from_cost_ = 0;
};

}  // namespace nightjar
