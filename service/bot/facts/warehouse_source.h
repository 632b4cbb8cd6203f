#pragma once

#include <future>
#include <optional>
#include <thread>

#include "bot/facts/watched_repo.h"
#include "warehouse/import.h"

namespace nightjar {

// Brings a warehouse's runs into the store, a slice at a time. The warehouse is asked on another thread, because it may
// take minutes, and comments and commands should not wait for it. One thread at a time.
class WarehouseSource {
 public:
  WarehouseSource(WatchedRepo& repo, const WarehouseSettings& settings) : repo_(repo), settings_(settings) {}

  // Asks for the next slice, unless one has been asked for. The repository is woken when it comes.
  void Ask(Time now);
  bool Asked() const { return slice_.valid(); }
  bool Answered() const;
  // Stores the slice that came, or throws what came instead. Returns whether the poll goes on.
  bool StoreAnswer(Time now);

  // True while the store has only part of what the warehouse is known to hold, or the quota keeps us from knowing.
  // Verdicts would rest on that part. A warehouse that keeps failing for another reason holds nothing up.
  bool HoldsPosts() const { return holds_posts_; }

 private:
  bool StoreSlice(WarehousePoll& poll, Time now);

  WatchedRepo& repo_;
  const WarehouseSettings& settings_;
  std::optional<WarehousePoll> poll_;  // The worker's while a slice is awaited.
  std::string saved_cursor_;           // What the store held when the poll last read or wrote it.
  bool holds_posts_ = false;
  int failures_ = 0;  // In a row, the quota apart.
  std::future<std::optional<ReducedRuns>> slice_;
  std::jthread worker_;  // Last, so that it ends before what it uses.
};

}  // namespace nightjar
