#pragma once

#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// A series that has stopped reporting, and is not retired.
struct SilentSeries {
  SeriesId series = 0;
  Place last;  // The last nightly that had it.
};

struct SuiteSilence {
  std::vector<SilentSeries> silent;
  bool is_widespread = false;  // Over a quarter of the judged series are among them.
};

// As it stands at the nightly at `place`. A series that stopped more than 30 nightlies before is forgotten.
SuiteSilence FindSilentSeries(const Snapshot& snapshot, Place place);

}  // namespace nightjar
