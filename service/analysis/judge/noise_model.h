#pragma once

#include <span>
#include <vector>

#include "model/learned_rules.h"

namespace nightjar {

// The absolute differences between neighbours.
std::vector<double> NightlyChanges(std::span<const double> costs);

// The standard deviation of an ordinary night, which steps and rare outliers hardly move. It is never
// under the rules' floor.
double CoreNoise(std::span<const double> costs, const LearnedRules& rules);

// A median filter of width three: pulls each night to within `reach` of the median of itself and its neighbours.
std::vector<double> WithoutSpikes(std::span<const double> costs, double reach);

// Where the means before and after differ by the most standard errors, if by more than `limit` (in units of one
// value's noise); else 0. Each side keeps `shortest` values.
size_t FindSplit(std::span<const double> values, size_t shortest, double limit);

// What a series has done since its noise last changed, in costs.
struct NoiseModel {
  double baseline = 0;               // The latest level.
  size_t baseline_nights = 0;        // How long that has held.
  std::vector<size_t> level_starts;  // Each is an index of `residuals`, and the first is 0.
  double core = 0;                   // See CoreNoise.
  std::vector<double> residuals;     // Of each night from the level of its time, oldest first.
  double lent = 0;                   // The standard deviation that stands in for the nights that a short history lacks,
  size_t lent_nights = 0;            // and how many those are.
};

// `costs` must not be empty. With fewer than `min_history` of them, the noise is shrunk toward `lent`, as in a
// moderated t test.
NoiseModel FitNoise(std::span<const double> costs, const LearnedRules& rules, double lent = 0);

// Student's t test: how many standard errors a rise of `shift` over the baseline is, on the normal scale, as the mean
// of `nights` nights with the standard deviation `spread`. No past outlier counts for more than `shift`: one wild night
// cannot blind the judge, but frequent ones do count.
double ShiftScore(const NoiseModel& model, double shift, size_t nights, const LearnedRules& rules, double spread = 0);

}  // namespace nightjar
