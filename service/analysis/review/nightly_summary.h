#pragma once

#include <string>
#include <vector>

#include "analysis/assess/assessor.h"
#include "analysis/compare/series_drift.h"

namespace nightjar {

// What one nightly brought.
struct NightlySummary {
  const Nightly* nightly = nullptr;
  std::optional<Place> previous;  // The place of the nightly before it.
  Verdict verdict = Verdict::kClean;
  std::vector<Failure> failures;
  // The earliest nightly that last spoke for a failing counter, and what landed since. Empty in a first nightly.
  std::optional<Place> failures_since;
  Landed landed_with_failures;
  bool counters_reported = false;
  Landed landed;  // Since the nightly before it.
  std::vector<Window> windows;
  std::vector<Row> moved;  // Worst first.
  std::vector<PrNumber> likely;
  std::vector<SeriesId> missing;
  int judged = 0;
  // Each as it stood that night.
  std::vector<Regression> found;
  std::vector<Regression> recovered;
  std::vector<Regression> open;  // From earlier nights.
  std::vector<SeriesDrift> drifts;
  std::vector<Caveat> caveats;
};

// With Detail::kSummary, without the regressions and the drifts, which look far back.
NightlySummary SummariseNightly(Assessor& assessor, const Nightly& nightly, Detail detail);

// True if it has every series of the previous nightly of each of its kinds and testbeds, so that no shard is
// still due.
bool IsComplete(const Snapshot& snapshot, const Nightly& nightly);

}  // namespace nightjar
