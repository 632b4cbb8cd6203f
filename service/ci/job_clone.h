#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/command.h"
#include "git/repository.h"

namespace nightjar {

// The clone that a CI job has checked out. Its working tree, its HEAD and its own branches are never touched.
class JobClone {
 public:
  // Git is given GITHUB_TOKEN if `server_url` asks for credentials that the clone lacks. Throws InputError.
  JobClone(const std::string& folder, const std::string& server_url);

  const GitCommand& git() const { return git_; }
  // A fresh handle. Call Fetch first.
  Repository Open() const { return Repository::Open(git_.folder()); }

  // Empty if the clone does not know it.
  std::optional<std::string> Resolve(const std::string& revision) const;
  // Also those that a shallow clone hides.
  std::vector<std::string> ParentsOf(const std::string& commit) const;
  // Empty if HEAD is detached.
  std::string HeadBranch() const;
  // The branch that origin's HEAD names. Empty if it does not say.
  std::string AskDefaultBranch() const;

  // Brings origin's branches of these names, with all their history, and these PRs' heads.
  void Fetch(const std::vector<std::string>& branches, const std::vector<PrNumber>& pulls = {}) const;
  // The same for a branch that may not exist, with the content of its files. Returns its commit.
  std::optional<std::string> FetchWhole(const std::string& branch) const;

 private:
  GitCommand git_;
};

}  // namespace nightjar
