#pragma once

#include <optional>
#include <set>
#include <string>

#include "bot/facts/watched_repo.h"

namespace nightjar {

// Learns from the forge what webhooks did not bring. Throws ForgeError and StoreError.
class Poller {
 public:
  Poller(WatchedRepo& repo, Forge& forge) : repo_(repo), forge_(forge) {}

  // Learns the repository's id and its current name.
  void Identify();
  // Each stores what has come since it last succeeded.
  void PollMerges();
  void PollCommands(Time now);
  // Asks about those PRs that lack their merge commit, or whose commits only the forge can count.
  // Adds to `learnt` for each that it learns more of, also if it then throws.
  void Complete(const std::set<PrNumber>& numbers, int& learnt);

 private:
  WatchedRepo& repo_;
  Forge& forge_;
  std::string etag_;
  std::optional<Time> etag_cursor_;  // In a store that was rolled back it differs, and the tag says nothing.
  PrNumber last_asked_;
  std::set<PrNumber> counted_;
};

// A PR can show up in the list later than its time of update says.
inline constexpr Time kPollOverlapSeconds = 900;
// PRs merged this long before the first commented one may still share its window.
inline constexpr Time kPollLeadSeconds = 21 * kSecondsPerDay;

}  // namespace nightjar
