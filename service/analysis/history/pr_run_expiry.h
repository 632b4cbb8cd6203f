#pragma once

#include <string>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// The digests of the PR runs that both ran and arrived before `time`, and that no merged PR's verdict rests on.
// What an open PR's merge would need is kept too.
std::vector<std::string> UnneededPrRuns(const Snapshot& snapshot, Time time);

}  // namespace nightjar
