#pragma once

#include <optional>
#include <vector>

#include "analysis/regress/regressed_steps.h"

// What has become of a regression: whether it has ended, and how.
namespace nightjar {

// A step of regressed_steps.h, or any regression, as it stands with the line through place `last`.
Regression FollowRegression(const Snapshot& snapshot, const GapReader& read_gap, const Regression& step, Place last);

// The step of a PR's own run, to be followed likewise. `rows` are its regressions that no nightly has judged.
Regression StepOfOwnRun(PrNumber pr, std::vector<Row> rows);

// How far back summaries and the dashboard look for regressions that are still open.
inline constexpr int kRecentNightlies = 60;

}  // namespace nightjar
