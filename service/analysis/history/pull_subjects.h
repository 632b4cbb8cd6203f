#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/commit_line.h"
#include "model/pull_request.h"

namespace nightjar {

// The number in a subject such as "Fix it (#12)", "Merge pull request #12 from fork/branch" or bors' "Auto merge of
// #12 - fork:branch". For bors-ng's "Merge #12 #13", the first.
std::optional<PrNumber> PullNumberIn(std::string_view subject);

// True if it is the subject of that PR's merge.
bool NamesPull(std::string_view subject, PrNumber number);

// "Fix it", from "Fix it (#12)".
std::string_view WithoutPullNumber(std::string_view subject);

// The PRs that the subjects of a line name, for projects that have no list of them.
std::vector<PullRequest> PullsFromSubjects(const CommitLine& line);

}  // namespace nightjar
