#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

namespace nightjar {

// A counter that fails again within so many nightlies of its return to zero continues its episode.
inline constexpr int kRelapseNightlies = 5;

// One counter, from the nightly in which it turned non-zero until it is zero again.
struct FailingCounter {
  SeriesId series = 0;
  Place first;
  double value = 0;               // At `first`.
  std::optional<Place> again_at;  // Where it last turned non-zero again after a zero.
  Place last;                     // The last nightly in which it failed.
  std::optional<Place> zero_at;   // The first after that with a zero. A nightly that lacks it does not count.
};

// The counters that turned non-zero in one nightly.
struct FailureEpisode {
  std::string id;            // The start of the commit of `post`.
  std::optional<Place> pre;  // Empty if no nightly comes before.
  Place post;
  Landed landed;  // Between the two; nothing if there is no `pre`.
  std::vector<FailingCounter> counters;
  std::vector<std::string> owners;
  std::optional<Place> ended_at;  // Where the last of its counters was zero again.
  std::optional<Revert> revert;   // The last revert of a change of `landed` that came in time to end it.
  Landed ended_with;              // What landed between its last failure and `ended_at`.

  // True if it holds that failure of a nightly.
  bool Holds(const Snapshot& snapshot, const Failure& failure) const;
};

using FailureEpisodes = std::vector<std::shared_ptr<const FailureEpisode>>;

// Oldest first.
FailureEpisodes FindFailureEpisodes(const Snapshot& snapshot);

// The one that has this id or may once have had it, as a retraction or a late nightly moves an episode's start. Null if
// there is none, as when its runs were retracted.
const FailureEpisode* FindFailureEpisode(const Snapshot& snapshot, const FailureEpisodes& episodes,
                                         std::string_view id);

}  // namespace nightjar
