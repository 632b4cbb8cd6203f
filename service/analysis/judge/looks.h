#pragma once

#include <vector>

#include "analysis/judge/cost_history.h"
#include "analysis/judge/noise_model.h"

namespace nightjar {

// What a step looked like after some number of runs: the first look has post alone, and each next one run more.
struct Look {
  Place through;  // The last nightly that it read.
  // The cost above where the series had lately been.
  double rise = 0;
  // The rise in standard errors. Zero if it is under the least change that counts, or began on another night.
  double score = 0;
  double lowest = 0;        // The cost of its best run, above the baseline.
  double scatter = 0;       // Of the runs around their level, as a share of the rise.
  double size = 0;          // The rise, in least changes that count.
  bool has_lasted = false;  // Most of the runs that will ever be looked at have risen, so it cannot fade.
  bool familiar = false;    // The series keeps coming to that level, or has only just left it.
  bool under_edge = false;  // It lies between the edges of a band that the user wrote.
  bool not_code = false;    // A new runner, or a rerun of pre, may account for it.
  bool may_alarm = true;
};

// How likely a rise is to last, on a scale that only ranks findings. It grows with the score and the number of runs,
// and falls where those disagree: spikes in a row are rarely of one height, and a real step is.
double Strength(const Look& look, size_t runs);

// A series' costs, and the noise of those before post.
class FittedSeries {
 public:
  // For `lent`, see FitNoise. The baseline is taken to rest on no more than `most_baseline_nights`.
  FittedSeries(CostHistory history, const LearnedRules& rules, double lent, size_t most_baseline_nights);

  double baseline() const { return model_.baseline; }
  double core_noise() const { return model_.core; }

  // One for each cost from post on. `least` is the smallest rise that counts.
  std::vector<Look> Looks(double least) const;

 private:
  Look LookAt(std::span<const double> after, double least) const;
  double LevelOf(std::span<const double> after) const;
  bool BeganAtPost(std::span<const double> after, double shift) const;
  int CountSpikes(double height) const;
  void ExcludeClimbFromNoise();

  CostHistory history_;
  const LearnedRules& rules_;
  NoiseModel model_;
  double recent_;
};

struct Visits {
  int count = 0;
  size_t longest = 0;  // In nights.
};

// When `costs` came to the level `shift` above the baseline, having been away from it.
Visits FindVisits(std::span<const double> costs, const NoiseModel& model, double shift);

}  // namespace nightjar
