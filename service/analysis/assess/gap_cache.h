#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "analysis/compare/adjacent.h"

namespace nightjar {

// Method A's results for one branch, kept beside its snapshots and shared by all their readers.
//
// Each gap remembers the version of the snapshot that last changed it. A reader of that version or a later one may use
// and fill its entry; a reader of an earlier one may do neither. So a long report on an old snapshot still saves the
// next reader its work. Thread-safe; the lock is held for a lookup, never while a gap is compared.
class GapCache {
 public:
  // To be called before `snapshot` reaches any reader.
  void Invalidate(const Snapshot& snapshot, Place changed_from);

  // Null if it is not kept.
  std::shared_ptr<const Adjacent> Find(const Snapshot& snapshot, NightlyIndex gap, Detail detail);
  void Keep(const Snapshot& snapshot, NightlyIndex gap, Detail detail, std::shared_ptr<const Adjacent> adjacent);

 private:
  struct Summary {
    int64_t since_version = 0;
    std::shared_ptr<const Adjacent> adjacent;
  };

  // Null if the reader's version may not use it.
  Summary* SummaryOf(const Snapshot& snapshot, NightlyIndex gap);

  std::mutex mutex_;
  std::vector<Summary> summaries_;
  // Full rows are too large to keep for every gap. They also list series that appear much later, so any change ends
  // them.
  std::deque<std::pair<NightlyIndex, std::shared_ptr<const Adjacent>>> recent_full_;
  int64_t full_since_version_ = 0;
};

}  // namespace nightjar
