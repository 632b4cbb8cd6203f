#pragma once

#include <string>
#include <vector>

#include "git/repository.h"
#include "model/pull_request.h"

namespace nightjar {

// The branches whose nightlies `branch` inherits. The command line has no list of tracked branches, so these are the
// clone's trunk and the branches that PRs were aimed at. The trunk itself inherits from none.
std::vector<std::string> ParentBranches(const Repository& repository, const std::string& branch,
                                        const std::vector<PullRequest>& pulls);

}  // namespace nightjar
