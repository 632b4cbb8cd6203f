#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bot/config/config.h"
#include "ci/branch_store.h"
#include "ci/data_branch.h"
#include "ci/job_event.h"

namespace nightjar {

struct JobOptions {
  std::string data_branch{kUsualDataBranch};
  std::string rules;  // A name, or a file. Empty: the repository's own, if it has one.
  // What is to be posted, as the service's configuration would say it. What it leaves empty is filled in.
  RepoConfig repo;
  Time settle_seconds = Config().settle_seconds;
  std::string templates;
};

struct JobOutcome {
  int new_runs = 0;
  std::string summary;              // Markdown.
  Verdict worst = Verdict::kClean;  // For --fail-on.
  std::vector<std::string> warnings;
  std::string error;  // Why it could not post at all. The runs are stored all the same.
};

// Stores `results`, which may hold no run, on the data branch, and posts what is due. Throws InputError, and then
// nothing is stored.
JobOutcome RunJob(const JobEvent& event, const JobClone& clone, const JobOptions& options, std::vector<Results> results,
                  const JobClock& clock);

}  // namespace nightjar
