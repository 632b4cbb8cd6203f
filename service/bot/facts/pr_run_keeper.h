#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bot/facts/watched_repo.h"

namespace nightjar {

// Looks after the stored PR runs of one repository. Throws ForgeError and StoreError.
class PrRunKeeper {
 public:
  PrRunKeeper(WatchedRepo& repo, Forge& forge) : repo_(repo), forge_(forge) {}

  // Asks the forge about one PR that an unconfirmed run names, if the hour's budget allows. True if it learnt of it.
  bool AskAboutOne(Time now);
  // Deletes the unconfirmed runs if they crowd out others, and the runs that the operator lets expire.
  // Call it only after a poll has succeeded, so that no run is lost to an outage of the forge.
  void Expire(Time now);

 private:
  void MakeRoom(const Snapshot& snapshot, Time now);
  void Delete(const std::vector<std::string>& digests, const std::string& why, Time now);

  WatchedRepo& repo_;
  Forge& forge_;
  std::map<PrNumber, Time> asked_;  // Within the last hour.
  std::optional<Time> expired_at_;
};

}  // namespace nightjar
