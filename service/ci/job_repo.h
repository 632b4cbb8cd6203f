#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bot/facts/watched_repo.h"
#include "ci/job.h"

namespace nightjar {

// The repository as one job sees it: the data branch in a store, set up as the service would be.
class JobRepo {
 public:
  // `results` are the job's own. They help to choose the settings of a new branch, and are not stored here.
  JobRepo(const JobEvent& event, const JobClone& clone, const JobOptions& options,
          const std::optional<std::string>& data_commit, const std::vector<Results>& results, Time now);

  WatchedRepo& watched() { return watched_; }
  Store& store() { return stored_.store(); }

  // The runs that have come or gone since it was read, or since the last of these was marked as saved.
  ArchiveChanges RunChanges() { return ExportRuns(store(), stored_.repo(), paths_); }
  void MarkSaved(const ArchiveChanges& changes);
  // Those, and the state.
  ArchiveChanges AllChanges();

 private:
  BranchStore stored_;
  std::set<std::string> paths_;
  const Config config_;
  const Templates templates_;
  const Shared shared_;
  WatchedRepo watched_;
};

// The branches whose runs are nightlies: those of `options`, else the repository's default one.
std::vector<std::string> TrackedBranches(const JobEvent& event, const JobClone& clone, const JobOptions& options);

}  // namespace nightjar
