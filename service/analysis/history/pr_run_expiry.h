#pragma once

#include <string>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// The digests of the PR runs that both ran and arrived before `time`, and that no merged PR's verdict rests on.
// The run at an open PR's head is kept too, as its merge will need it.
std::vector<std::string> UnneededPrRuns(const Snapshot& snapshot, Time time);

}  // namespace nightjar
