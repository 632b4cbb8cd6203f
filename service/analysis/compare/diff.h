#pragma once

#include <string>
#include <vector>

#include "analysis/compare/caveats.h"

namespace nightjar {

// Two nightlies side by side, by the bands and the checks.
struct Diff {
  Place a;
  Place b;
  Landed landed;
  std::vector<Row> rows;
  std::vector<Failure> failures;  // Those of `b` first.
  bool counters_reported = false;
  bool share_testbed = false;  // Else nothing can be compared.
  std::vector<Caveat> caveats;
};

// Throws NotFoundError, naming the nearest measured commits, if a place has no nightly.
Diff CompareNightlies(const Snapshot& snapshot, Place a, Place b);

// The nightly at `place`, with the same error.
const Nightly& NightlyAt(const Snapshot& snapshot, Place place);

}  // namespace nightjar
