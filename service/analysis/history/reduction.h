#pragma once

#include <span>
#include <vector>

#include "analysis/history/catalog.h"

namespace nightjar {

struct TracedSample {
  const Run* run = nullptr;
  Sample sample;
};

// The name that a retraction knows a run by. Runs in a snapshot have an id or a time.
std::string NameOf(const Run& run);

// The samples of one commit's runs, by series. What a run sent twice counts once; repetitions in one file all count.
std::vector<TracedSample> DistinctSamples(std::span<const SharedRun> runs);

// The samples of one series at one commit, as one value: their median, or for a failure counter their maximum.
struct ReducedSeries {
  SeriesId series = 0;
  int count = 1;
  double value = 0;
  std::optional<double> spread;  // Their sample standard deviation.
};

// In no set order.
std::vector<ReducedSeries> Reduce(std::span<const SharedRun> runs, const Catalog& catalog);

}  // namespace nightjar
