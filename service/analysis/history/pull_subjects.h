#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/commit_line.h"
#include "model/pull_request.h"

namespace nightjar {

// The number in a subject such as "Fix it (#12)" or "Merge pull request #12 from fork/branch".
std::optional<PrNumber> PullNumberIn(std::string_view subject);

// The PRs that the subjects of a line name, for projects that have no list of them.
std::vector<PullRequest> PullsFromSubjects(const CommitLine& line);

}  // namespace nightjar
