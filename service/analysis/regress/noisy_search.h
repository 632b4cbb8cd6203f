#pragma once

// Bisection under noise. The series is taken to have a good level and a bad one, with one step between them, and each
// run to scatter around its level by the series' usual noise. Bayes' rule then gives each stretch between two measured
// commits its probability of holding the step, from all the runs so far. No stretch is ever ruled out, so a search
// that a probe has misled turns back once that probe is outvoted.

#include <optional>

#include "analysis/regress/probes.h"

namespace nightjar {

// What the runs of a search say.
struct SearchAdvice {
  // The stretch that most likely holds the step. With `again`, the stretches that the run is to decide between.
  Place pre;
  Place post;
  std::optional<Place> again;  // A commit to measure once more, before the search goes on or ends.
  int runs_so_far = 0;         // At that commit.
};

// For a flagged row whose window a probe bounds. Empty where the values have to be taken as they are: the series' noise
// is unknown, it took several steps, or there is no open regression to search for.
std::optional<SearchAdvice> WeighProbes(const Snapshot& snapshot, const Row& row, SearchSpan span);

}  // namespace nightjar
