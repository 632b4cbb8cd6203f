#include "store/encoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/crypto.h"
#include "store/connection.h"

namespace nightjar {
namespace {

constexpr size_t kTextsPerSeries = 5;
constexpr size_t kNameDigits = 16;
constexpr size_t kDigestDigits = 32;

[[noreturn]] void FailDamaged() { throw StoreError("a stored run is damaged; restore a backup"); }

void RequireVersion(int64_t version, int latest) {
  if (version >= 1 && version <= latest) return;
  throw StoreError(fmt::format("stored data has encoding {}, but this release knows only up to {}; run a later release",
                               version, latest));
}

template <typename Integer>
void Put(std::string& bytes, Integer value) {
  for (size_t i = 0; i < sizeof(Integer); ++i) bytes += static_cast<char>(value >> (8 * i));
}

template <typename Integer>
Integer Take(std::string_view& bytes) {
  if (bytes.size() < sizeof(Integer)) FailDamaged();
  Integer value = 0;
  for (size_t i = 0; i < sizeof(Integer); ++i) value |= Integer{static_cast<unsigned char>(bytes[i])} << (8 * i);
  bytes.remove_prefix(sizeof(Integer));
  return value;
}

std::string EncodeOneSeries(const Series& one) {
  return EncodeTexts(
      {one.scenario, one.backend, one.metric, one.unit, std::string(DirectionName(one.direction).value_or(""))});
}

}  // namespace

std::string EncodeTexts(const std::vector<std::string>& texts) {
  std::string bytes;
  for (const std::string& text : texts) {
    Put(bytes, static_cast<uint32_t>(text.size()));
    bytes += text;
  }
  return bytes;
}

std::vector<std::string> DecodeTexts(std::string_view bytes) {
  std::vector<std::string> texts;
  while (!bytes.empty()) {
    const auto size = Take<uint32_t>(bytes);
    if (size > bytes.size()) FailDamaged();
    texts.emplace_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return texts;
}

std::string EncodeSeries(const std::vector<Series>& series) {
  std::string bytes;
  for (const Series& one : series) bytes += EncodeOneSeries(one);
  return bytes;
}

std::vector<Series> DecodeSeries(std::string_view bytes, int64_t version) {
  RequireVersion(version, kSeriesVersion);
  const std::vector<std::string> texts = DecodeTexts(bytes);
  if (texts.size() % kTextsPerSeries != 0) FailDamaged();
  std::vector<Series> series;
  for (auto text = texts.begin(); text != texts.end(); text += kTextsPerSeries) {
    const Direction direction = text[4].empty()       ? Direction::kUnknown
                                : text[4] == "higher" ? Direction::kHigher
                                                      : Direction::kLower;
    series.push_back({text[0], text[1], text[2], text[3], direction});
  }
  return series;
}

std::string EncodeSamples(const std::vector<Sample>& samples) {
  std::string bytes;
  bytes.reserve(samples.size() * kSampleBytes);
  for (const Sample& sample : samples) {
    Put(bytes, sample.series);
    Put(bytes, std::bit_cast<uint64_t>(sample.value));
  }
  return bytes;
}

std::vector<Sample> DecodeSamples(std::string_view bytes, int64_t version, size_t series_count) {
  RequireVersion(version, kSamplesVersion);
  std::vector<Sample> samples;
  samples.reserve(bytes.size() / kSampleBytes);
  while (!bytes.empty()) {
    const auto series = Take<uint32_t>(bytes);
    const auto value = std::bit_cast<double>(Take<uint64_t>(bytes));
    if (series >= series_count || !std::isfinite(value)) FailDamaged();
    samples.push_back({series, value});
  }
  return samples;
}

std::string EncodeAccepted(const std::vector<AcceptedChange>& changes) {
  std::vector<std::string> texts;
  for (const AcceptedChange& change : changes) {
    texts.push_back(change.series);
    std::string& size = texts.emplace_back();
    if (change.worse_by) Put(size, std::bit_cast<uint64_t>(*change.worse_by));
  }
  return EncodeTexts(texts);
}

std::vector<AcceptedChange> DecodeAccepted(std::string_view bytes, int64_t version) {
  RequireVersion(version, kAcceptedVersion);
  const std::vector<std::string> texts = DecodeTexts(bytes);
  const size_t texts_each = version == 1 ? 1 : 2;
  if (texts.size() % texts_each != 0) FailDamaged();
  std::vector<AcceptedChange> changes;
  for (size_t i = 0; i < texts.size(); i += texts_each) {
    AcceptedChange& change = changes.emplace_back(AcceptedChange{texts[i]});
    std::string_view size = version == 1 ? std::string_view() : texts[i + 1];
    if (!size.empty()) change.worse_by = std::bit_cast<double>(Take<uint64_t>(size));
  }
  return changes;
}

std::string SeriesListDigest(std::string_view encoded) { return Sha256(encoded).substr(0, kDigestDigits); }

RunDigester::Names RunDigester::NamesOf(const std::vector<Series>& series) {
  Names names;
  for (const Series& one : series) {
    const auto [entry, is_new] = text_by_series_.try_emplace(EncodeOneSeries(one));
    if (is_new) entry->second = Sha256(entry->first).substr(0, kNameDigits);
    names.texts.push_back(entry->second);
  }
  std::vector<std::string_view> sorted = names.texts;
  std::sort(sorted.begin(), sorted.end());
  for (const std::string_view text : names.texts) {
    names.ranks.push_back(std::lower_bound(sorted.begin(), sorted.end(), text) - sorted.begin());
  }
  return names;
}

std::string RunDigester::DigestOf(const Run& run, const Names& names) {
  std::vector<Sample> samples = run.samples;
  std::sort(samples.begin(), samples.end(), [&](const Sample& a, const Sample& b) {
    return std::pair(names.ranks[a.series], a.value) < std::pair(names.ranks[b.series], b.value);
  });
  std::string bytes = EncodeTexts({run.commit, run.id, run.time ? FormatTime(*run.time) : "", run.branch,
                                   std::to_string(run.pr.value_or(PrNumber()).value())});
  // Only where there is one, so that a run which has neither keeps the digest that format 1 gave it.
  if (!run.testbed.empty() || !run.machine.empty()) bytes += EncodeTexts({run.testbed, run.machine});
  // So that a fork cannot take the place of a trusted run by sending it first.
  if (run.untrusted) bytes += EncodeTexts({"untrusted"});
  bytes.reserve(bytes.size() + samples.size() * (kNameDigits + sizeof(double)));
  for (const Sample& sample : samples) {
    bytes += names.texts[sample.series];
    Put(bytes, std::bit_cast<uint64_t>(sample.value));
  }
  return Sha256(bytes).substr(0, kDigestDigits);
}

}  // namespace nightjar
