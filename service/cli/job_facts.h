#pragma once

#include <string>
#include <vector>

#include "ci/branch_store.h"
#include "model/rules.h"

namespace nightjar {

// What `nightjar ci` has stored, for the commands that only read it.
struct JobFacts {
  std::string commit;  // Of the data branch.
  std::vector<std::string> branches;
  Rules rules;  // As the last job had them.
  NewFacts facts;

  // The first tracked branch. It is origin's where the clone has that, since a local one may be behind the results.
  std::string TrackedRevision(const Repository& clone) const;
};

// An empty `data_branch` is the usual one. Fetches nothing. Throws InputError.
JobFacts ReadJobFacts(const Repository& clone, const std::string& data_branch);

}  // namespace nightjar
