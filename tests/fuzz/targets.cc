#include "targets.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "base/error.h"
#include "base/text.h"
#include "formats/pulls_reader.h"
#include "formats/results_reader.h"
#include "formats/text/date_reader.h"
#include "formats/text/gzip.h"
#include "formats/text/number_reader.h"
#include "formats/text/text_decoder.h"
#include "formats/text/units.h"

namespace nightjar {
namespace {

constexpr size_t kMaxFuzzBytes = 1 << 20;
constexpr size_t kMaxFuzzSeries = 200;

void Require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

bool IsCleanName(std::string_view name) {
  return name.size() <= 1000 && IsUtf8(name) &&
         std::none_of(name.begin(), name.end(), [](unsigned char c) { return c < 0x20; });
}

void ParseResults(std::string_view bytes, const std::string& format) {
  const Results results = ReadResults(bytes, {.name = "input",
                                              .format = format,
                                              .defaults = {.commit = "abcdef1"},
                                              .max_series = kMaxFuzzSeries,
                                              .max_bytes = kMaxFuzzBytes});
  Require(results.series.size() <= kMaxFuzzSeries, "max_series holds");
  std::set<std::string> keys;
  for (const Series& series : results.series) {
    Require(!series.scenario.empty() && !series.metric.empty(), "a series has a name");
    Require(IsCleanName(series.scenario) && IsCleanName(series.backend) && IsCleanName(series.metric), "clean names");
    Require(keys.insert(SeriesKey(series.scenario, series.backend, series.metric)).second, "series are distinct");
  }
  for (const Run& run : results.runs) {
    Require(IsCommitPrefix(run.commit) && IsCleanName(run.id) && IsCleanName(run.branch), "a run is well named");
    for (const Sample& sample : run.samples) {
      Require(sample.series < results.series.size() && std::isfinite(sample.value), "a sample is sound");
    }
  }
}

// The input's length picks the format, so that a reader also meets shapes that detection would turn away.
void ParseAsOneOf(std::string_view bytes, const std::vector<std::string>& formats) {
  try {
    ParseResults(bytes, formats[bytes.size() % formats.size()]);
  } catch (const InputError&) {
    ParseResults(bytes, "");
  }
}

void ParsePulls(std::string_view bytes) {
  if (IsGzip(bytes)) return;
  std::set<PrNumber> numbers;
  for (const PullRequest& pull : ReadPulls(bytes, "input")) {
    Require(pull.number > PrNumber(0) && numbers.insert(pull.number).second, "each PR comes once");
    Require(pull.merge_commit.empty() || IsCommitPrefix(pull.merge_commit), "a merge commit is a hash");
    Require(IsUtf8(pull.title), "a title is UTF-8");
  }
}

// A unit, a number and a time, a line each.
void ParseCells(std::string_view bytes) {
  const double factor = ParseUnit(TakeLine(bytes)).factor;
  Require(factor > 0 && std::isfinite(factor), "a unit's factor is positive");
  const double number = NumberReader("", NumberReader::Habit::kNone).Read(TakeLine(bytes), 1);
  Require(!std::isinf(number), "a number is finite or absent");
  ReadLoneTime(TakeLine(bytes));
}

void ParseEncoding(std::string_view bytes) {
  std::string unpacked;
  if (IsGzip(bytes)) bytes = unpacked = Gunzip(bytes, "input", kMaxFuzzBytes);
  Require(unpacked.size() <= kMaxFuzzBytes, "max_bytes holds");
  std::string decoded;
  Require(IsUtf8(DecodeText(bytes, "input", decoded)), "decoded text is UTF-8");
}

}  // namespace

const std::vector<FuzzTarget>& FuzzTargets() {
  using Bytes = std::string_view;
  static const std::vector<FuzzTarget> targets = {
      {"action_benchmark",
       [](Bytes bytes) {
         ParseAsOneOf(bytes, {"custom-json", "data-js"});
       }},
      {"asv", [](Bytes bytes) { ParseAsOneOf(bytes, {"asv"}); }},
      {"benchmark_dotnet", [](Bytes bytes) { ParseAsOneOf(bytes, {"benchmarkdotnet"}); }},
      {"benchmark_js", [](Bytes bytes) { ParseResults(bytes, "benchmark-js"); }},
      {"cargo", [](Bytes bytes) { ParseResults(bytes, "cargo"); }},
      {"catch2_console", [](Bytes bytes) { ParseResults(bytes, "catch2"); }},
      {"catch2_xml", [](Bytes bytes) { ParseResults(bytes, "catch2-xml"); }},
      {"cells", ParseCells},
      {"detection", [](Bytes bytes) { ParseResults(bytes, ""); }},
      {"divan", [](Bytes bytes) { ParseResults(bytes, "divan"); }},
      {"encoding", ParseEncoding},
      {"go", [](Bytes bytes) { ParseResults(bytes, "go"); }},
      {"google_benchmark", [](Bytes bytes) { ParseResults(bytes, "google-benchmark"); }},
      {"gungraun", [](Bytes bytes) { ParseResults(bytes, "gungraun"); }},
      {"jmh_csv", [](Bytes bytes) { ParseResults(bytes, "jmh-csv"); }},
      {"json_samples", [](Bytes bytes) { ParseAsOneOf(bytes, {"samples"}); }},
      {"json_tools",
       [](Bytes bytes) {
         ParseAsOneOf(bytes, {"pytest-benchmark", "jmh", "hyperfine", "bmf", "criterion-json"});
       }},
      {"k6", [](Bytes bytes) { ParseAsOneOf(bytes, {"k6"}); }},
      {"locust", [](Bytes bytes) { ParseResults(bytes, "locust"); }},
      {"pulls", ParsePulls},
      {"pyperf", [](Bytes bytes) { ParseAsOneOf(bytes, {"pyperf"}); }},
      {"table", [](Bytes bytes) { ParseResults(bytes, "table"); }},
      {"vitest", [](Bytes bytes) { ParseAsOneOf(bytes, {"vitest"}); }},
  };
  return targets;
}

bool RunFuzzTarget(std::string_view name, std::string_view bytes) {
  const auto& targets = FuzzTargets();
  const auto found = std::find_if(targets.begin(), targets.end(), [&](const auto& one) { return one.name == name; });
  Require(found != targets.end(), "the target exists");
  try {
    found->parse(bytes);
    return true;
  } catch (const InputError& error) {
    Require(std::string_view(error.what()).size() < 2000, "a message is short");
    return false;
  }
}

}  // namespace nightjar
