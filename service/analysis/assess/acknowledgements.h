#pragma once

#include <string>
#include <vector>

#include "analysis/assess/assessment.h"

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

// The acknowledgement that covers the whole verdict as it now stands. Nothing covers a failure.
const Acknowledgement* StandingAcknowledgement(const Snapshot& snapshot, const Assessment& assessment);

// What acknowledging the PR now would cover. Throws ConflictError for a failure, or if there is nothing to accept.
Acknowledgement MakeAcknowledgement(const Snapshot& snapshot, const Assessment& assessment, std::string who,
                                    std::string why, Time now);

}  // namespace nightjar
