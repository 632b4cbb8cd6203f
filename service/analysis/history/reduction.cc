#include "analysis/history/reduction.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/statistics.h"

namespace nightjar {
namespace {

// The usual nightly has one sample a series, and needs no sorting.
bool EachSeriesOnce(std::span<const SharedRun> runs, size_t series_count) {
  std::vector<bool> seen(series_count);
  for (const SharedRun& run : runs) {
    for (const Sample& sample : run->samples) {
      if (seen[sample.series]) return false;
      seen[sample.series] = true;
    }
  }
  return true;
}

// The rank of each run's key among the keys of all. Runs with equal keys share one.
template <typename KeyOf>
std::vector<uint32_t> RankBy(std::span<const SharedRun> runs, const KeyOf& key_of) {
  std::map<decltype(key_of(*runs.front())), uint32_t> by_key;
  for (const SharedRun& run : runs) by_key[key_of(*run)];
  uint32_t rank = 0;
  for (auto& entry : by_key) entry.second = rank++;
  std::vector<uint32_t> ranks;
  ranks.reserve(runs.size());
  for (const SharedRun& run : runs) ranks.push_back(by_key[key_of(*run)]);
  return ranks;
}

// A sample, and the distinct run that it is from.
struct Measurement {
  uint32_t turn = 0;  // The run's rank: by time, then name, then machine. Arrival plays no part.
  MachineKey machine = kUnknownMachine;
  double value = 0;
};

// For each part of a run, a Measurement that lacks only the value.
std::unordered_map<const Run*, Measurement> OriginsOf(std::span<const SharedRun> runs) {
  constexpr Time kUndated = std::numeric_limits<Time>::max();
  using Identity = std::tuple<std::string, std::string_view, std::string_view>;
  const auto identity = [](const Run& run) { return Identity(NameOf(run), run.machine, run.testbed); };
  std::map<Identity, Time> began;
  for (const SharedRun& run : runs) {
    Time& first = began.try_emplace(identity(*run), kUndated).first->second;
    first = std::min(first, run->time.value_or(kUndated));
  }
  const auto turns = RankBy(runs, [&](const Run& run) { return std::pair(began[identity(run)], identity(run)); });
  std::unordered_map<const Run*, Measurement> origins;
  for (size_t i = 0; i < runs.size(); ++i) origins[runs[i].get()] = {turns[i], KeyOfMachine(runs[i]->machine)};
  return origins;
}

// `measured` is in order of turns.
std::vector<Reading> ReadingsOf(std::span<const Measurement> measured) {
  std::vector<Reading> readings;
  if (measured.front().turn == measured.back().turn) return readings;
  std::vector<double> values;
  for (size_t i = 0; i < measured.size(); ++i) {
    values.push_back(measured[i].value);
    if (i + 1 < measured.size() && measured[i + 1].turn == measured[i].turn) continue;
    readings.push_back({measured[i].machine, MedianInPlace(values)});
    values.clear();
  }
  return readings;
}

// `values` is room to work in.
ReducedSeries ReduceSeries(SeriesId id, bool is_counter, std::span<Measurement> measured, std::vector<double>& values) {
  std::ranges::sort(measured, {}, [](const Measurement& one) { return std::pair(one.turn, one.value); });
  ReducedSeries reduced{.series = id, .readings = ReadingsOf(measured)};
  values.clear();
  for (const Measurement& one : measured) {
    if (reduced.machine == kUnknownMachine) reduced.machine = one.machine;
    if (is_counter || one.machine == reduced.machine || one.machine == kUnknownMachine) values.push_back(one.value);
  }
  reduced.count = static_cast<int>(values.size());
  reduced.spread = SampleStddev(values);
  const auto size = [](double value) { return std::pair(std::abs(value), value); };
  reduced.value = is_counter ? std::ranges::max(values, {}, size) : MedianInPlace(values);
  return reduced;
}

}  // namespace

std::string NameOf(const Run& run) { return run.id.empty() && run.time ? FormatTime(*run.time) : run.id; }

std::vector<TracedSample> DistinctSamples(std::span<const SharedRun> runs) {
  struct Entry {
    uint32_t series, name;
    double value;
    uint32_t machine, part;
    bool operator<(const Entry& other) const {
      return std::tie(series, name, value, machine, part) <
             std::tie(other.series, other.name, other.value, other.machine, other.part);
    }
  };
  const std::vector<uint32_t> names = RankBy(runs, NameOf);
  // No machine comes last, so that it can pass for the one before it.
  const std::vector<uint32_t> machines =
      RankBy(runs, [](const Run& run) { return std::pair(run.machine.empty(), std::string_view(run.machine)); });
  std::vector<Entry> entries;
  for (uint32_t part = 0; part < runs.size(); ++part) {
    for (const Sample& sample : runs[part]->samples) {
      entries.push_back({sample.series, names[part], sample.value, machines[part], part});
    }
  }
  std::sort(entries.begin(), entries.end());

  // A value counts as often as the one file that repeats it most, whichever came first.
  std::vector<TracedSample> samples;
  size_t kept = 0;
  size_t in_part = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const Entry* last = i > 0 ? &entries[i - 1] : nullptr;
    const bool same = last && last->series == entry.series && last->name == entry.name && last->value == entry.value &&
                      (last->machine == entry.machine || runs[entry.part]->machine.empty());
    if (!same) kept = 0;
    in_part = same && last->part == entry.part ? in_part + 1 : 1;
    if (in_part > kept) {
      ++kept;
      samples.push_back({runs[entry.part].get(), {entry.series, entry.value}});
    }
  }
  return samples;
}

std::vector<ReducedSeries> Reduce(std::span<const SharedRun> runs, const Catalog& catalog) {
  std::vector<ReducedSeries> reduced;
  if (EachSeriesOnce(runs, catalog.Size())) {
    size_t count = 0;
    for (const SharedRun& run : runs) count += run->samples.size();
    reduced.reserve(count);
    for (const SharedRun& run : runs) {
      const MachineKey machine = KeyOfMachine(run->machine);
      for (const Sample& sample : run->samples) {
        reduced.push_back({.series = sample.series, .value = sample.value, .machine = machine});
      }
    }
    return reduced;
  }
  const std::vector<TracedSample> samples = DistinctSamples(runs);
  const std::unordered_map<const Run*, Measurement> origins = OriginsOf(runs);
  std::vector<Measurement> measured;
  std::vector<double> values;
  for (size_t i = 0; i < samples.size(); ++i) {
    const SeriesId id = samples[i].sample.series;
    measured.emplace_back(origins.at(samples[i].run)).value = samples[i].sample.value;
    if (i + 1 < samples.size() && samples[i + 1].sample.series == id) continue;
    reduced.push_back(ReduceSeries(id, catalog[id].counter != nullptr, measured, values));
    measured.clear();
  }
  return reduced;
}

const std::string& NameOfMachine(std::span<const SharedRun> runs, MachineKey machine) {
  return (*std::ranges::find(runs, machine, [](const SharedRun& run) { return KeyOfMachine(run->machine); }))->machine;
}

std::vector<std::string> RivalMachines(std::span<const SharedRun> runs, std::span<const Reading> readings) {
  std::vector<MachineKey> keys;
  for (const Reading& reading : readings) {
    if (reading.machine != kUnknownMachine && std::ranges::count(keys, reading.machine) == 0) {
      keys.push_back(reading.machine);
    }
  }
  std::vector<std::string> names;
  if (keys.size() < 2) return names;
  names.reserve(keys.size());
  for (const MachineKey key : keys) names.push_back(NameOfMachine(runs, key));
  return names;
}

}  // namespace nightjar
