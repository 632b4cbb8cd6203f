#pragma once

#include <vector>

#include "analysis/history/reverts.h"

namespace nightjar {

// What the changes at `from` or later revert, ascending. A hash or a PR's number says so exactly. Only a change that
// gives neither is taken by its quoted title, for the latest earlier change of that title.
std::vector<RevertIndex::Link> FindReverts(const CommitLine& line, const PullIndex& pulls, Place from);

}  // namespace nightjar
