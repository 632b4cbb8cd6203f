#pragma once

#include <cstddef>
#include <vector>

#include "analysis/history/snapshot.h"
#include "analysis/judge/row.h"

// What has been measured in and around a window so far.
namespace nightjar {

// The points of one series that a search has to go by: two scheduled nightlies, and the probes between them.
struct SearchSpan {
  size_t first = 0;  // Indexes into the series' column.
  size_t last = 0;

  size_t Probes() const { return last - first - 1; }
};

// The one that holds the window of a compared row.
SearchSpan SpanAround(const Snapshot& snapshot, const Row& row);

// The last commit of each PR and each other commit: the places worth measuring.
std::vector<Place> SuspectPlaces(const Snapshot& snapshot, Place pre, Place post);

// How many runs plain halving needs to leave one of so many.
int Halvings(size_t suspects);

// One run's word on a series. Its repetitions share a machine and an hour, so they count as one value: their median.
struct RunValue {
  double value = 0;
  Time time = 0;  // Lacking that, its arrival.
};

// One for each run of the nightly at `place` that has the series.
std::vector<RunValue> RunValues(const Snapshot& snapshot, SeriesId id, Place place);

}  // namespace nightjar
