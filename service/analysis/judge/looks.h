#pragma once

#include <vector>

#include "analysis/judge/cost_history.h"
#include "analysis/judge/noise_model.h"

namespace nightjar {

// What a step looked like after some number of runs: the first look has post alone, and each next one run more.
struct Look {
  Place through;      // The last nightly that it read.
  double rise = 0;    // The cost above where the series had lately been.
  double lowest = 0;  // The cost of its best run, above the baseline.
  double latest = 0;  // The same for its last run.
  // The rest is set only for a rise that reaches the least change that counts.
  double evidence = 0;          // The rise in standard errors.
  double score = 0;             // The same if the rise began at post; else zero, as it is another window's.
  double scatter = 0;           // Of the runs around their level, as a share of the rise.
  double size = 0;              // The rise, in least changes that count.
  bool has_lasted = false;      // Most of the runs that will ever be looked at have risen, so it cannot fade.
  bool has_stayed = false;      // It is the last look, and nearly all of them have.
  bool night_in_doubt = false;  // It may have begun on a nearby night instead.

  bool may_alarm = true;    // If not, these may say why:
  bool familiar = false;    // The series keeps coming to that level.
  bool regained = false;    // It is no worse than until a few nights ago.
  bool under_edge = false;  // It lies between the edges of a band that the user wrote.
  bool one_tick = false;    // It may be no more than rounding.
  bool not_code = false;    // A new runner, or a rerun of pre, may account for it.

  // True if more runs like these would not make it a regression.
  bool IsWatchAtMost() const { return regained || under_edge || one_tick || not_code; }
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
  double LeadOfPost(std::span<const double> after, double shift) const;
  int CountSpikes(double height) const;
  bool ChangesMachine() const;
  void ExcludeClimbFromNoise();

  CostHistory history_;
  const LearnedRules& rules_;
  NoiseModel model_;
  double recent_;
  MachineKey usual_machine_;
};

struct Visits {
  int count = 0;
  size_t longest = 0;  // In nights.
};

// When `costs` came to the level `shift` above the baseline, having been away from it.
Visits FindVisits(std::span<const double> costs, const NoiseModel& model, double shift);

}  // namespace nightjar
