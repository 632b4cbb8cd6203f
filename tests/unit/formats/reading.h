#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "formats/results_reader.h"
#include "support/checks.h"

namespace nightjar {

inline ReadOptions ForCommit() { return {.name = "in", .defaults = {.commit = "abcdef1"}}; }

// A file of the fuzzers' corpus, such as "k6/export.json".
inline std::string Seed(const std::string& name) { return ReadFile(NIGHTJAR_TESTS_DIR "/fuzz/corpus/" + name); }

// A line for each sample, such as "sort on rocks time=5 ns lower".
inline std::string SampleLines(const Results& results) {
  std::string lines;
  for (const Run& run : results.runs) {
    for (const Sample& sample : run.samples) {
      const Series& series = results.series.at(sample.series);
      lines += fmt::format("{}{} {}={:.12g}", series.scenario, series.backend.empty() ? "" : " on " + series.backend,
                           series.metric, sample.value);
      if (!series.unit.empty()) lines += " " + series.unit;
      if (const auto direction = DirectionName(series.direction)) lines += fmt::format(" {}", *direction);
      lines += '\n';
    }
  }
  return lines;
}

inline std::string SamplesIn(std::string_view bytes, const ReadOptions& options = ForCommit()) {
  return SampleLines(ReadResults(bytes, options));
}

inline std::string Refusal(std::string_view bytes, const ReadOptions& options = ForCommit()) {
  return RefusalOf([&] { ReadResults(bytes, options); });
}

}  // namespace nightjar
