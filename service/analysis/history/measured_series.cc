#include "analysis/history/measured_series.h"

#include <algorithm>
#include <bit>

namespace nightjar {

std::vector<SeriesId> SeriesMaybeIn(const SeriesList& series, std::span<const Nightly* const> nightlies) {
  // Marking a sample takes about this many times less than a caller takes to pass over a series.
  constexpr size_t kSamplesPerSeries = 8;
  constexpr size_t kWordBits = 64;
  size_t samples = 0;
  size_t widest = 0;
  for (const Nightly* nightly : nightlies) {
    size_t own = 0;
    for (const SharedRun& run : nightly->runs) own += run->samples.size();
    samples += own;
    widest = std::max(widest, own);
  }
  if (series.size() <= widest + samples / kSamplesPerSeries) return {series.begin(), series.end()};

  // A bit set over the list gives each series once, and in order.
  std::vector<uint64_t> marks(series.size() / kWordBits + 1);
  for (const Nightly* nightly : nightlies) {
    for (const SharedRun& run : nightly->runs) {
      for (const Sample& sample : run->samples) {
        const auto index = series.IndexOf(sample.series);
        if (index) marks[*index / kWordBits] |= uint64_t{1} << *index % kWordBits;
      }
    }
  }
  std::vector<SeriesId> marked;
  for (size_t word = 0; word < marks.size(); ++word) {
    for (uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
      marked.push_back(series[word * kWordBits + std::countr_zero(bits)]);
    }
  }
  return marked;
}

std::vector<SeriesId> SeriesMaybeBetween(const SeriesList& series, const Timeline& timeline, Place first, Place last) {
  if (series.empty()) return {};
  std::vector<const Nightly*> nightlies;
  for (const Nightly& nightly : timeline.From(timeline.IndexFrom(first))) {
    if (nightly.place > last) break;
    nightlies.push_back(&nightly);
  }
  return SeriesMaybeIn(series, nightlies);
}

}  // namespace nightjar
