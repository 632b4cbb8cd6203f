#pragma once

#include <span>

#include "analysis/regress/regression.h"

namespace nightjar {

// Sorts the PRs of a regression's windows into suspects and cleared, and says whether the suspects are alarmed. Its
// window, rows, state and recovery must be set.
void FindSuspects(const Snapshot& snapshot, Regression& regression);

// True if a person named the PR as a culprit of any of these rows, and nobody has said "not mine" since.
bool IsBlamed(const Snapshot& snapshot, PrNumber pr, std::span<const Row> rows);

// What clears a PR of these rows, whatever else landed: a person's word, or its diff. A later blame undoes both.
std::optional<ClearedPull> ClearedByItself(const Snapshot& snapshot, const PlacedPull& pull, std::span<const Row> rows);

// True for a revert that no nightly has yet measured on one of the regression's series.
bool AwaitsRevert(const Snapshot& snapshot, const Regression& regression, const std::optional<Revert>& revert);

}  // namespace nightjar
