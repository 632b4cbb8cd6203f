#pragma once

#include <vector>

#include "bot/facts/watched_repo.h"
#include "ci/job.h"

namespace nightjar {

// Sets the outcome's summary and its worst verdict: those of the nightlies and PRs that `results` measured.
void SummariseJob(WatchedRepo& repo, const std::vector<Results>& results, JobOutcome& outcome);

}  // namespace nightjar
