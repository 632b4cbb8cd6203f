#pragma once

#include <vector>

#include "analysis/history/snapshot.h"

namespace nightjar {

// A slow worsening of one series that no single window shows.
struct SeriesDrift {
  SeriesId series = 0;
  double from = 0;
  double to = 0;
  double change_pct = 0;
  Place first_place;
  Place last_place;
  int nightlies = 0;
};

// Among the nightlies from place `first` through `last`, largest first.
std::vector<SeriesDrift> FindDrifts(const Snapshot& snapshot, Place first, Place last);

}  // namespace nightjar
