#pragma once

#include <string>
#include <vector>

#include "analysis/assess/triage.h"
#include "analysis/compare/series_drift.h"

namespace nightjar {

// What one nightly brought.
struct NightlySummary {
  const Nightly* nightly = nullptr;
  int previous = -1;  // The place of the nightly before it.
  Verdict verdict = Verdict::kClean;
  std::vector<Failure> failures;
  bool counters_reported = false;
  Landed landed;  // Since the nightly before it.
  std::vector<Window> windows;
  std::vector<Row> moved;  // Worst first.
  std::vector<int> likely;
  std::vector<SeriesId> missing;
  int judged = 0;
  std::vector<Regression> open;
  std::vector<SeriesDrift> drifts;
  std::vector<std::string> warnings;
};

// With Detail::kSummary, without the open regressions and the drifts, which look far back.
NightlySummary SummariseNightly(Verdicts& verdicts, const Nightly& nightly, Detail detail);

// True if it has every series of the previous nightly of each of its kinds, so that no shard is still due.
bool IsComplete(const Project& project, const Nightly& nightly);

}  // namespace nightjar
