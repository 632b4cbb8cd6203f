#pragma once

#include <vector>

#include "analysis/history/project.h"

namespace nightjar {

// A slow worsening of one series that no single window shows.
struct SeriesDrift {
  SeriesId series = 0;
  double from = 0;
  double to = 0;
  double change_pct = 0;
  int first_place = 0;
  int last_place = 0;
  int nightlies = 0;
};

// Among the nightlies from place `first` through `last`, largest first.
std::vector<SeriesDrift> FindDrifts(const Project& project, int first, int last);

}  // namespace nightjar
