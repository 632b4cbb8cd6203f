#pragma once

#include <vector>

#include "analysis/history/project.h"
#include "analysis/judge/row.h"

// Failure counters. Nothing here consults a band, a confound or an acknowledgement.
namespace nightjar {

// The non-zero counters in the nightlies from place `first` through `last`, in the order of the line.
std::vector<Failure> FailuresBetween(const Project& project, int first, int last);

// The counters that were non-zero in their last nightly before `first`, and are not again through `last`.
std::vector<Failure> ClearedFailures(const Project& project, int first, int last);

// The non-zero counters of a PR's own run. `place` is the PR's, or -1.
std::vector<Failure> FailuresOfOwnRun(const Project& project, const PrRun& head, int place);

// False if those nightlies say nothing of any counter, so that "zero" would be a guess.
bool CountersReported(const Project& project, int first, int last);

}  // namespace nightjar
