#pragma once

#include <string>
#include <vector>

#include "bot/facts/watched_repo.h"
#include "report/present/wording.h"

namespace nightjar {

struct StoredUpload {
  int new_runs = 0;
  std::vector<std::string> warnings;  // On its PR runs that do not count, as far as is known yet.
};

// Stores all of an upload or none. Throws ConflictError for a nightly that does not fit the others, and for untrusted
// runs whatever pr_allowance.h throws. For those, hold the repository's `untrusted_uploads`.
StoredUpload StoreUpload(WatchedRepo& repo, Results results, Time now);

// Searches a repository's stored nightlies. `store` and `config` must outlive it.
FindRunWith AmongStoredNightlies(Store& store, RepoId repo, const RepoConfig& config);

}  // namespace nightjar
