#include "analysis/history/reduction.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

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

}  // namespace

std::string NameOf(const Run& run) { return run.id.empty() && run.time ? FormatTime(*run.time) : run.id; }

std::vector<TracedSample> DistinctSamples(std::span<const SharedRun> runs) {
  struct Entry {
    uint32_t series, name;
    double value;
    uint32_t part;
    bool operator<(const Entry& other) const {
      return std::tie(series, name, value, part) < std::tie(other.series, other.name, other.value, other.part);
    }
  };
  std::map<std::string, uint32_t> names;
  for (const SharedRun& run : runs) names[NameOf(*run)];
  uint32_t rank = 0;
  for (auto& name : names) name.second = rank++;
  std::vector<Entry> entries;
  for (uint32_t part = 0; part < runs.size(); ++part) {
    const uint32_t name = names[NameOf(*runs[part])];
    for (const Sample& sample : runs[part]->samples) entries.push_back({sample.series, name, sample.value, part});
  }
  std::sort(entries.begin(), entries.end());

  // A value counts as often as the one file that repeats it most, whichever came first.
  std::vector<TracedSample> samples;
  size_t kept = 0;
  size_t in_part = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    const Entry* last = i > 0 ? &entries[i - 1] : nullptr;
    const bool same = last && last->series == entry.series && last->name == entry.name && last->value == entry.value;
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
    for (const SharedRun& run : runs) {
      for (const Sample& sample : run->samples) reduced.push_back({.series = sample.series, .value = sample.value});
    }
    return reduced;
  }
  const std::vector<TracedSample> samples = DistinctSamples(runs);
  const auto nearer_zero = [](double a, double b) { return std::pair(std::abs(a), a) < std::pair(std::abs(b), b); };
  std::vector<double> values;
  for (size_t i = 0; i < samples.size(); ++i) {
    const SeriesId id = samples[i].sample.series;
    values.push_back(samples[i].sample.value);
    if (i + 1 < samples.size() && samples[i + 1].sample.series == id) continue;
    const std::optional<double> spread = SampleStddev(values);
    const double value = catalog[id].counter != nullptr ? *std::max_element(values.begin(), values.end(), nearer_zero)
                                                        : MedianInPlace(values);
    reduced.push_back({id, static_cast<int>(values.size()), value, spread});
    values.clear();
  }
  return reduced;
}

}  // namespace nightjar
