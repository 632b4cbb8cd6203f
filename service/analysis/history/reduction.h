#pragma once

#include <span>
#include <vector>

#include "analysis/history/catalog.h"
#include "analysis/history/column.h"

namespace nightjar {

struct TracedSample {
  const Run* run = nullptr;
  Sample sample;
};

// The name that a retraction knows a run by. Runs in a snapshot have an id or a time.
std::string NameOf(const Run& run);

// The samples of one commit's runs, by series. What a run sent twice counts once; repetitions in one file all count.
// Two machines make two runs, but a run that came both with a machine and without is one.
std::vector<TracedSample> DistinctSamples(std::span<const SharedRun> runs);

// The samples of one series at one commit, as one value: their median, or for a failure counter their maximum.
// Where several machines measured it, the median is of the earliest run's machine, and of the runs that name none.
struct ReducedSeries {
  SeriesId series = 0;
  int count = 1;
  double value = 0;
  std::optional<double> spread;  // Their sample standard deviation.
  MachineKey machine = kUnknownMachine;
  std::vector<Reading> readings;  // As Column::ReadingsAt.
};

// In no set order.
std::vector<ReducedSeries> Reduce(std::span<const SharedRun> runs, const Catalog& catalog);

// The name behind a key, which must be that of one of `runs`.
const std::string& NameOfMachine(std::span<const SharedRun> runs, MachineKey machine);

// The machines of these readings of `runs`, earliest first, if there are several; else empty.
std::vector<std::string> RivalMachines(std::span<const SharedRun> runs, std::span<const Reading> readings);

}  // namespace nightjar
