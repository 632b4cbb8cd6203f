#pragma once

#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

// Failure counters. Nothing here consults a band, a confound or an acknowledgement.
namespace nightjar {

struct CounterReading {
  std::optional<Place> place;  // Empty if there is none.
  double value = 0;
};

// The counter's last value before `place`, counting the zeros that it implies.
CounterReading ReadingBefore(const Snapshot& snapshot, SeriesId id, Place place);

// The non-zero counters in the nightlies from place `first` through `last`, in the order of the line.
std::vector<Failure> FailuresBetween(const Snapshot& snapshot, Place first, Place last);

// The counters that were non-zero in their last nightly before `first`, and are not again through `last`.
std::vector<Failure> ClearedFailures(const Snapshot& snapshot, Place first, Place last);

// The non-zero counters of a PR's own run. `place` is the PR's, if it has one.
std::vector<Failure> FailuresOfOwnRun(const Snapshot& snapshot, const PrRun& run, std::optional<Place> place);

// The nightly before a nightly's failure that last spoke for its counter. Whatever landed since then may have caused
// it. Where kinds alternate, that is not the previous nightly. Empty if no nightly comes before the failure.
std::optional<Place> LastNightlyBefore(const Snapshot& snapshot, const Failure& failure);

// The earliest such nightly, of any of these failures.
std::optional<Place> EarliestNightlyBefore(const Snapshot& snapshot, const std::vector<Failure>& failures);

// What landed since a failure's last nightly, and in any case since `at_latest`.
Landed LandedBefore(const Snapshot& snapshot, const Failure& failure, std::optional<Place> at_latest);

// False if those nightlies say nothing of any counter, so that "zero" would be a guess.
bool CountersReported(const Snapshot& snapshot, Place first, Place last);

}  // namespace nightjar
