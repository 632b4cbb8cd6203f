#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "analysis/compare/adjacent.h"
#include "analysis/history/history.h"

namespace nightjar {

// Method A's results for one branch, and the learned judge's findings that they rest on. NightlyMemo says who may use
// them. Thread-safe.
class GapCache {
 public:
  // To be called before the revision's snapshot reaches any reader.
  void Invalidate(const History::Revision& revision);

  // Null if it is not kept.
  std::shared_ptr<const Adjacent> Find(const Snapshot& snapshot, NightlyIndex gap, Detail detail);
  void Keep(const Snapshot& snapshot, NightlyIndex gap, Detail detail, std::shared_ptr<const Adjacent> adjacent);

  NightlyMemo<NightFindings>& findings() { return findings_; }

 private:
  NightlyMemo<NightFindings> findings_;
  NightlyMemo<Adjacent> summaries_;
  std::mutex mutex_;  // For the rest.
  // Full rows are too large to keep for every gap. They also list series that appear later, so any change ends
  // them.
  std::deque<std::pair<NightlyIndex, std::shared_ptr<const Adjacent>>> recent_full_;
  int64_t full_since_version_ = 0;
};

}  // namespace nightjar
