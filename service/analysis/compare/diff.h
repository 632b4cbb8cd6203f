#pragma once

#include <string>
#include <vector>

#include "analysis/compare/checks.h"

namespace nightjar {

// Two nightlies side by side, by the bands and the checks.
struct Diff {
  int a = 0;
  int b = 0;
  Landed landed;
  std::vector<Row> rows;
  std::vector<Failure> failures;  // Those of `b` first.
  bool counters_reported = false;
  std::vector<std::string> warnings;
};

// Throws NotFoundError, naming the nearest measured commits, if a place has no nightly.
Diff CompareNightlies(const Project& project, int a, int b);

// The nightly at `place`, with the same error.
const Nightly& NightlyAt(const Project& project, int place);

}  // namespace nightjar
