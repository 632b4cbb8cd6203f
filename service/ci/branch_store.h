#pragma once

// ci: Nightjar with no server. A CI job keeps its facts and posts on a data branch of the repository. Each job reads
// that into a scratch store (here), adds its results, runs the service's own reconciler until nothing is due, and
// pushes what changed (job.h). data_branch.h lets jobs take turns, and job_event.h says what a job has measured.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "git/repository.h"
#include "store/archive.h"

namespace nightjar {

inline constexpr std::string_view kUsualDataBranch = "nightjar-data";
inline constexpr std::string_view kUsualRulesPath = "nightjar-rules.toml";

// What jobs have gone by, so that a command which reads their branch needs no flag to agree with them.
struct JobSettings {
  std::vector<std::string> branches;
  std::string rules;       // The name of built-in ones.
  std::string rules_path;  // In the repository. It goes before `rules`.
  std::optional<Time> comment_since;
};

JobSettings ReadJobSettings(Store& store, RepoId repo);
void KeepJobSettings(Store& store, RepoId repo, const JobSettings& settings);

// The commit of a data branch in a clone: origin's, else a local one. Empty if there is neither.
std::optional<std::string> FindDataBranch(const Repository& clone, const std::string& name);

// A data branch at one commit, in a store that lasts as long as this object.
class BranchStore {
 public:
  // Without a commit it is empty. Throws InputError for a branch that is not Nightjar's, or is damaged.
  BranchStore(const Repository& clone, const std::optional<std::string>& commit, const std::string& repo_name);

  Store& store() { return store_; }
  RepoId repo() const { return repo_; }
  const std::filesystem::path& folder() const { return folder_.path(); }
  // The files that it was read from.
  const std::set<std::string>& paths() const { return paths_; }
  // The files under state/ that differ from what was read, or that have ever been given as differing.
  ArchiveChanges StateChanges();

 private:
  ScratchFolder folder_;
  Store store_;
  RepoId repo_;
  std::set<std::string> paths_;
  std::map<std::string, std::optional<std::string>> state_;  // As read. Empty once a file has changed.
};

}  // namespace nightjar
