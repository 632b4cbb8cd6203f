#pragma once

#include <optional>
#include <string>

#include "bot/config/config.h"
#include "git/repository.h"
#include "store/store.h"

// Rules that live in the repository, at `rules_path` on its first tracked branch. The text of the last that were good
// is kept in the store, so that it outlasts a broken commit, a restart and a lost mirror.
namespace nightjar {

struct RepoRules {
  Rules rules;
  std::string files;  // The file and those that it extends, as the store keeps them.
};

// Throws InputError with the file, the line and the cause.
RepoRules ReadRepoRules(const Repository& clone, const std::string& commit, const std::string& path);

// Throws StoreError, as do the next two.
void KeepAsLastGood(Store& store, RepoId id, const RepoRules& good);
// Empty without `rules_path`, or if no good file has been read from there.
std::optional<Rules> LastGoodRules(Store& store, RepoId id, const RepoConfig& config);
// Those, else the configured ones.
Rules StandingRules(Store& store, RepoId id, const RepoConfig& config);

}  // namespace nightjar
