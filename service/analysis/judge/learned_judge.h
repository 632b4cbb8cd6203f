#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/judge/judge.h"
#include "model/learned_rules.h"
#include "model/results.h"
#include "model/status.h"

namespace nightjar {

struct LearnedFinding {
  Status status = Status::kClean;  // kClean, kWatch or kRegression.
  bool improved = false;           // Better beyond its noise, and not just back from one bad night.
  // Set when the step stood out at first. A recovered one has status kClean.
  std::optional<Confirmation> confirmation;
  bool machine_slow = false;  // Most of the suite moved with it that night, and no later one has confirmed it.
  bool rebound = false;       // Pre was the outlier, and post is the usual level.
  double baseline = 0;        // The level that post was held against: pre, for a change too small to count.
  bool familiar = false;      // It stands out and has not fallen back, but the series has been as bad before.

  // Being familiar is too weak an excuse to pass what the bands, too, call a regression.
  Status StatusGiven(Status band) const { return familiar && band == Status::kRegression ? Status::kWatch : status; }
};

// Judges the steps of one window together, since the number of series and what they do in common both matter.
// One finding for each step; empty where the history is too short or unfit, and the bands must decide.
std::vector<std::optional<LearnedFinding>> JudgeSteps(std::span<const SeriesStep> steps, const LearnedRules& rules);

// The X of "usually within X %", from the nightlies before `step.post`. Empty with too few of them.
std::optional<double> UsualNoisePct(const SeriesStep& step, const LearnedRules& rules);

}  // namespace nightjar
