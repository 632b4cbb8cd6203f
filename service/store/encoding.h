#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/acknowledgement.h"
#include "model/results.h"

// The bytes of the store's blobs. Each is stored with the version of its encoding. A new encoding takes a new version,
// and the decoder goes on reading the old, so that no blob has to be rewritten.
// Integers are little-endian. A decoder throws StoreError on bytes that no encoder gives.
namespace nightjar {

// Each text is its 32-bit length, then its bytes.
std::string EncodeTexts(const std::vector<std::string>& texts);
std::vector<std::string> DecodeTexts(std::string_view bytes);

// The versions that the encoders write.
inline constexpr int kSeriesVersion = 1;
inline constexpr int kSamplesVersion = 1;
inline constexpr int kAcceptedVersion = 2;

// Five texts each: scenario, backend, metric, unit, and "higher", "lower" or nothing.
std::string EncodeSeries(const std::vector<Series>& series);
std::vector<Series> DecodeSeries(std::string_view bytes, int64_t version);

// Each is a 32-bit index into a list of `series_count` series, then an IEEE 754 double.
inline constexpr size_t kSampleBytes = 12;
std::string EncodeSamples(const std::vector<Sample>& samples);
std::vector<Sample> DecodeSamples(std::string_view bytes, int64_t version, size_t series_count);

// Two texts each: the series' key, and the size as the eight bytes of a double, or nothing. Version 1 has the keys
// alone.
std::string EncodeAccepted(const std::vector<AcceptedChange>& changes);
std::vector<AcceptedChange> DecodeAccepted(std::string_view bytes, int64_t version);

// What an encoded list of series is stored under.
std::string SeriesListDigest(std::string_view encoded);

// What a run is stored under. Equal for runs with equal content, whatever file they came in and however it was ordered.
class RunDigester {
 public:
  // What stands for each series of a list. It lives as long as the digester.
  struct Names {
    std::vector<std::string_view> texts;
    std::vector<uint32_t> ranks;  // In the order of the texts; equal for equal ones.
  };

  Names NamesOf(const std::vector<Series>& series);
  static std::string DigestOf(const Run& run, const Names& names);

 private:
  std::unordered_map<std::string, std::string> text_by_series_;  // Lists mostly repeat each other's series.
};

}  // namespace nightjar
