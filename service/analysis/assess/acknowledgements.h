#pragma once

#include <string>
#include <vector>

#include "analysis/assess/assessment.h"

namespace nightjar {

// The acknowledgement that covers the whole verdict as it now stands. Nothing covers a failure.
const Acknowledgement* StandingAcknowledgement(const Snapshot& snapshot, const Assessment& assessment);

// What acknowledging the PR now would cover. Throws ConflictError for a failure, or if there is nothing to accept.
Acknowledgement MakeAcknowledgement(const Snapshot& snapshot, const Assessment& assessment, std::string who,
                                    std::string why, Time now);

}  // namespace nightjar
