#pragma once

#include "analysis/judge/series_step.h"

// What a series went on to do, which is the truth that a backtest holds the judges to. It uses plain medians and none
// of the judge's own statistics. Each step must have a nightly before post.

namespace nightjar {

// How many nightlies are read on each side of a step.
inline constexpr int kHindsightNights = 10;

// True if the median from post on is worse than that before by the least change that counts.
bool HasLasted(const SeriesStep& step, const SeriesInfo& series);

// True for a step of 10 % or more that begins at post, with all but one night on each side clear of the other side.
bool IsClearStep(const SeriesStep& step);

}  // namespace nightjar
