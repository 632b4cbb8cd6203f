#pragma once

#include <span>
#include <vector>

#include "analysis/history/catalog.h"

namespace nightjar {

struct TracedSample {
  const Run* run = nullptr;
  Sample sample;
};

// The name that a retraction knows a run by. Runs in a project have an id or a time.
std::string NameOf(const Run& run);

// The samples of one commit's runs, by series. What a run sent twice counts once; repetitions in one file all count.
std::vector<TracedSample> DistinctSamples(std::span<const Run* const> runs);

// One value for each series, in no set order: the median, or for a failure counter the maximum.
std::vector<Sample> Reduce(std::span<const Run* const> runs, const Catalog& catalog);

}  // namespace nightjar
