#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/assess/regression.h"

namespace nightjar {

// True if the series' last value through place `last` comes after the flagged `row`, and is back where that started.
bool HasRecovered(const Snapshot& snapshot, const Row& row, Place last);

// The regressions that these PRs have, each once and newest first, as they stand with the nightlies through place
// `last`.
std::vector<Regression> FindRegressions(Assessor& assessor, std::span<const Assessment> pulls,
                                        std::optional<Place> last);

// Those of the PRs that the latest `nightlies` through place `last` brought, or that wait for one.
std::vector<Regression> RecentRegressions(Assessor& assessor, Place last, int nightlies);

// How far back summaries and the dashboard look for regressions that are still open.
inline constexpr int kRecentNightlies = 60;

}  // namespace nightjar
