#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// One computed value for each nightly of a branch, kept beside its snapshots and shared by all their readers.
//
// Each entry remembers the version of the snapshot that last changed it. A reader of that version or a later one may
// use and fill it; a reader of an earlier one may do neither. So a long report on an old snapshot still saves the next
// reader its work. Thread-safe; the lock is held for a lookup, never while a value is computed.
template <typename Value>
class NightlyMemo {
 public:
  // To be called before `snapshot` reaches any reader.
  void Invalidate(const Snapshot& snapshot, Place changed_from) {
    const std::lock_guard lock(mutex_);
    const size_t unchanged = snapshot.timeline().IndexFrom(changed_from).value();
    entries_.resize(std::min(entries_.size(), unchanged));
    entries_.resize(snapshot.timeline().Nightlies().size(), {.since_version = snapshot.version()});
  }

  // Null if it is not kept.
  std::shared_ptr<const Value> Find(const Snapshot& snapshot, NightlyIndex index) {
    const std::lock_guard lock(mutex_);
    const Entry* entry = EntryFor(snapshot, index);
    return entry == nullptr ? nullptr : entry->value;
  }

  void Keep(const Snapshot& snapshot, NightlyIndex index, std::shared_ptr<const Value> value) {
    const std::lock_guard lock(mutex_);
    if (Entry* entry = EntryFor(snapshot, index)) entry->value = std::move(value);
  }

 private:
  struct Entry {
    int64_t since_version = 0;
    std::shared_ptr<const Value> value;
  };

  // Null if the reader's version may not use it.
  Entry* EntryFor(const Snapshot& snapshot, NightlyIndex index) {
    const size_t at = index.value();
    return at < entries_.size() && entries_[at].since_version <= snapshot.version() ? &entries_[at] : nullptr;
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace nightjar
