#pragma once

#include <vector>

#include "analysis/regress/regression.h"

namespace nightjar {

// What people have said of one regressed row. At most one is set.
struct Acceptance {
  const Acknowledgement* acknowledgement = nullptr;
  const TriageDecision* decision = nullptr;

  // Acknowledged, dismissed or open.
  TriageState State() const;
};

// For a row between two nightlies, and for one of a PR's own run.
Acceptance AcceptanceOf(const Snapshot& snapshot, const Row& row);
Acceptance AcceptanceOfOwnRun(const Snapshot& snapshot, PrNumber pr, const Row& row);
// For a row of method B. Null if it was not acknowledged.
const TriageDecision* AcceptanceOfRangeRow(const Snapshot& snapshot, const Row& row);

// The acknowledgement, on any of `pulls` (ascending), that accepted this regressed row at about its present size. A
// joint regression is one finding, so any of its PRs may acknowledge it. Null if none did.
const Acknowledgement* Covering(const Snapshot& snapshot, const std::vector<PrNumber>& pulls, const Row& row);

}  // namespace nightjar
