#pragma once

#include <span>
#include <vector>

#include "model/learned_rules.h"
#include "model/results.h"

namespace nightjar {

// The costs of `values`: their logarithms, signed so that more is worse. Equal ratios become equal differences.
// A value that is not positive counts as a tiny share of `typical`, which must be positive.
std::vector<double> Costs(std::span<const double> values, Direction better, double typical);

double ValueOfCost(double cost, Direction better);

// The rise in cost of a value that gets `pct` percent worse.
double CostOfPct(double pct, Direction better);

// The absolute differences between neighbours.
std::vector<double> NightlyChanges(std::span<const double> costs);

// The standard deviation of an ordinary night, which steps and rare outliers hardly move. Needs two costs.
double CoreNoise(std::span<const double> costs, const LearnedRules& rules);

// A median filter of width three: pulls each night to within `reach` of the median of itself and its neighbours. Needs
// three costs.
std::vector<double> WithoutSpikes(std::span<const double> costs, double reach);

// Where the means before and after differ by the most standard errors, if by more than `limit` (in units of one
// value's noise); else 0. Each side keeps `shortest` values.
size_t FindSplit(std::span<const double> values, size_t shortest, double limit);

// What a series has done since its noise last changed, in costs.
struct NoiseModel {
  double baseline = 0;            // The latest level.
  size_t baseline_nights = 0;     // How long that has held.
  size_t levels = 0;              // One more than the steps found.
  double core = 0;                // See CoreNoise.
  std::vector<double> residuals;  // Of each night from the level of its time, oldest first.
};

// Needs three costs.
NoiseModel FitNoise(std::span<const double> costs, const LearnedRules& rules);

// Student's t test: how many standard errors a rise of `shift` over the baseline is, as the mean of `nights` nights, on
// the normal scale. No past outlier counts for more than `shift`: one wild night cannot blind the judge, but frequent
// ones do count.
double ShiftScore(const NoiseModel& model, double shift, size_t nights, const LearnedRules& rules);

}  // namespace nightjar
