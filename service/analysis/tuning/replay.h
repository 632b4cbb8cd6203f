#pragma once

#include <span>
#include <vector>

#include "analysis/judge/suite_record.h"

namespace nightjar {

// A slowdown of one series that begins at the replayed night, and lasts.
struct Plant {
  SeriesId series = 0;
  int pct = 0;
};

// Judges past nights again, showing the judge only the nightlies that were at hand. It keeps nothing in the service's
// caches.
class Replay {
 public:
  // Every series goes to `judge`, unless that is the rules' own: then their [[series]] entries hold too.
  Replay(const Snapshot& snapshot, JudgeKind judge);

  // The steps of all the judged series that end at that nightly, with kHindsightNights on each side.
  std::vector<SeriesStep> StepsAt(NightlyIndex night) const;

  // The flagged rows of those `steps`, with so many nightlies at hand from the night itself on.
  std::vector<Row> Flagged(NightlyIndex night, std::span<const SeriesStep> steps, int nightlies,
                           std::span<const Plant> plants = {});

 private:
  NightFindings FindWith(Place place, int nightlies, std::span<const Plant> plants) const;

  Snapshot snapshot_;
  NightlyMemo<NightFindings> unused_memo_;
  SuiteRecord record_;
};

}  // namespace nightjar
