#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// Something that is wrong with the facts as a whole, such as results that are left out.
struct DataWarning {
  enum class Kind {
    kUnknownCommits,    // Nightlies of commits that the branch lacks,
    kAmbiguousCommits,  // or of a prefix that fits several,
    kCommitsOffLine,    // or of commits that were merged in.
    kLostConfounds,     // The rules name commits that the branch lacks.
    kOwnerlessPrRuns,
    kUndatedPrRuns,
    kUnconfirmedPrRuns,
    kLatePrRuns,
    kPrRunsInOtherUnits,
    kUnmatchedSeriesRules,
    kIdleSeriesBands,  // [[series]] entries whose band none of their series can take.
    kMetricsWithoutDirection,
    kMetricsWithoutBand,
  };

  Kind kind = Kind::kUnknownCommits;
  std::set<std::string> names;  // Commits, places in the rules, or metrics.
};

// The metrics that the rules would judge if they had a direction, or a band.
std::vector<DataWarning> FindUnjudgedMetrics(const Catalog& catalog);

// Those, and all the rest.
std::vector<DataWarning> FindDataWarnings(const Snapshot& snapshot);

}  // namespace nightjar
