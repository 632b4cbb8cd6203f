#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bot/facts/watched_repo.h"

namespace nightjar {

// Fetches a repository's mirror and carries its branches' lines, and any rules that it holds, into the facts.
// A damaged mirror is cloned again if it is the service's own. The operator's is left unread until it is whole.
class MirrorKeeper {
 public:
  // Throws InputError if the operator's mirror is no usable clone.
  MirrorKeeper(WatchedRepo& repo, Forge& forge);

  // True if the forge's API says that every tracked branch is where the mirror has it. That costs one call a branch,
  // where a fetch lists every reference: megabytes, in a repository with many PRs. False if it cannot tell.
  bool IsCurrent();
  // True if PR runs are held against the nightly at their merge base, and a head has come that no fetch has sought.
  bool WantsHeads(const RepoSnapshot& facts);
  // Throws, and then the lines stay as they were.
  void Fetch(Time now);
  // Reads the mirror as it is. `fetched_at` is as for RepoFacts::Advance. Returns the tracked branches that it
  // lacks, or that the remote has lost.
  std::vector<std::string> Map(std::optional<int64_t> fetched_at);
  // True while a repository that has been cloned before, as by another replica or before a restore, is cloned again.
  bool Lost() const { return lost_; }

 private:
  bool IsOwn() const { return repo_.config.mirror.empty(); }
  // True if reading this mirror crashed the last process. Twice in a short time, and it is given a rest.
  bool TakeFaultMark();
  // Opens the mirror for this thread and for the facts, unless it is the operator's and damaged.
  void Open();
  // Closes the mirror, and empties the service's own for the next fetch. The lines stay as they are meanwhile.
  void DropDamaged();
  void JoinPacks();
  std::vector<PrNumber> TakeWantedHeads();
  std::vector<std::optional<LineUpdate>> WalkBranches(const Repository& mirror, const RepoSnapshot& facts) const;
  // The rules to go by, given the mirror as it is; empty to stay with those in force. Shows a bad file as an error.
  std::optional<Rules> ReadRulesFile(bool fetched);
  void NoteWhetherLost(bool fetched);

  WatchedRepo& repo_;
  Forge& forge_;
  const std::filesystem::path fault_mark_;
  std::optional<Repository> mirror_;                         // Empty while it must not be read.
  std::optional<std::filesystem::path> damaged_pack_;        // In the operator's mirror.
  Time rest_until_ = 0;                                      // After repeated crashes.
  std::optional<std::vector<std::string>> remote_branches_;  // At the last fetch.
  int64_t heads_version_ = 0;                                // Of the snapshot that was last searched for heads.
  std::map<std::string, PrNumber> wanted_heads_;
  std::set<std::string> sought_heads_;
  bool once_cloned_ = false;
  bool lost_ = false;
};

// How the service would fetch `repo`; the token is asked for only if the URL can use one.
FetchOptions FetchOptionsFor(const Config& config, const RepoConfig& repo, const std::string& url, Forge& forge);

}  // namespace nightjar
