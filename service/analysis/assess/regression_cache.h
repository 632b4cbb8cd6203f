#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "analysis/regress/failure_episodes.h"
#include "analysis/regress/regression.h"

namespace nightjar {

// The regressions whose windows hold each gap of one snapshot, as far as its readers have asked. A fix may come at any
// later time, so nothing carries over to the next snapshot. Thread-safe.
class RegressionCache {
 public:
  // Null if it is not kept.
  std::shared_ptr<const Regressions> Find(NightlyIndex gap) {
    const std::lock_guard lock(mutex_);
    const auto found = by_gap_.find(gap);
    return found == by_gap_.end() ? nullptr : found->second;
  }

  void Keep(NightlyIndex gap, Regressions regressions) {
    auto kept = std::make_shared<const Regressions>(std::move(regressions));
    const std::lock_guard lock(mutex_);
    by_gap_.try_emplace(gap, std::move(kept));
  }

  // The snapshot's failure episodes, for which the same holds.
  const FailureEpisodes& Episodes(const Snapshot& snapshot) {
    std::call_once(episodes_found_, [&] { episodes_ = FindFailureEpisodes(snapshot); });
    return episodes_;
  }

 private:
  std::once_flag episodes_found_;
  FailureEpisodes episodes_;
  std::mutex mutex_;
  std::map<NightlyIndex, std::shared_ptr<const Regressions>> by_gap_;
};

}  // namespace nightjar
