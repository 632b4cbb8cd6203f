#pragma once

#include <cstddef>

#include "analysis/assess/assessor.h"

namespace nightjar {

// How a branch stands now, in a word.
struct BranchState {
  // The first that applies.
  enum class Kind {
    kNoData,      // It has no nightly.
    kFailing,     // A failure counter has not gone back to zero.
    kRegressed,   // A regression is open.
    kStale,       // Its nightlies have stopped.
    kIncomplete,  // The latest lacks a series, or judged none.
    kSound,
  };

  Kind kind = Kind::kNoData;
  size_t open_regressions = 0;
};

// With `silence_seconds` zero, it is never stale.
BranchState StateOfBranch(Assessor& assessor, Time silence_seconds, Time now);

}  // namespace nightjar
