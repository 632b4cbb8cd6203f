#pragma once

#include <vector>

#include "store/store.h"

namespace nightjar {

// For this folder only: the PRs that were written after sequence number `after`.
std::vector<PullRequest> ReadStoredPulls(Connection& sql, RepoId repo, int64_t after);

}  // namespace nightjar
