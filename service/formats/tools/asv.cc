#include "formats/tools/asv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "formats/text/fields.h"
#include "formats/tools/json_tools.h"
#include "formats/tools/namesakes.h"

namespace nightjar {
namespace {

struct AsvMeasure {
  std::string_view metric;
  std::string_view unit;
};

// asv tells a benchmark's type by how its function's name starts, and a results file records nothing else of it.
AsvMeasure AsvMeasureOf(std::string_view name, bool has_timing_statistics) {
  static const RE2 time(R"((?:^|\.)(?:time(?:raw)?_|Time(?:raw)?[A-Z_])[^.]*$)");
  static const RE2 size(R"((?:^|\.)(?:mem_|Mem[A-Z_])[^.]*$)");
  static const RE2 peak(R"((?:^|\.)(?:peakmem_|PeakMem[A-Z_])[^.]*$)");
  const re2::StringPiece piece(name.data(), name.size());
  if (RE2::PartialMatch(piece, size)) return {"size", "B"};
  if (RE2::PartialMatch(piece, peak)) return {"peak_memory", "B"};
  if (RE2::PartialMatch(piece, time) || has_timing_statistics) return {kTimeMetric, "s"};
  // What a `track_` benchmark returns goes by the rest of its function's name, for the rules to give it a direction.
  constexpr std::string_view kTrack = "track_";
  const std::string_view function = name.substr(name.rfind('.') + 1);
  const bool names_metric = function.starts_with(kTrack) && function != kTrack;
  return {names_metric ? function.substr(kTrack.size()) : "value", ""};
}

// For each parameter, the values that it takes, as Python's repr() shows them.
using AsvAxes = std::vector<std::vector<std::string>>;

AsvAxes ReadAsvAxes(const JsonNode& parameters) {
  static const RE2 address(" at 0x[0-9a-fA-F]+");  // Of an object; it differs in each run.
  constexpr size_t kMaxValueBytes = 200;
  AsvAxes axes;
  parameters.ForEachItem([&](const JsonNode& values) {
    std::vector<std::string>& axis = axes.emplace_back();
    values.ForEachItem([&](const JsonNode& value) {
      std::string text = value.Text();
      RE2::GlobalReplace(&text, address, "");
      axis.push_back(Shorten(text, kMaxValueBytes));
    });
  });
  return axes;
}

// Results come in the order of the axes' Cartesian product: the last axis varies fastest.
std::string AsvScenario(const std::string& name, const AsvAxes& axes, size_t index) {
  if (axes.empty()) return name;
  std::vector<std::string_view> values(axes.size());
  for (size_t i = axes.size(); i-- > 0;) {
    values[i] = axes[i][index % axes[i].size()];
    index /= axes[i].size();
  }
  return fmt::format("{}({})", name, fmt::join(values, ", "));
}

class AsvRun {
 public:
  AsvRun(const JsonNode& root, ResultsBuilder& builder) : builder_(builder), environment_(root["env_name"].Text()) {
    CheckNameLength("environment", environment_);
    size_t index = 0;
    root["result_columns"].ForEachItem([&](const JsonNode& title) { columns_[title.Text()] = index++; });
    if (root.Has("result_columns") && !columns_.contains("result")) root["result_columns"].Fail("has no \"result\"");
  }

  // Version 2 keeps a benchmark's fields in a list, and version 1 in an object.
  JsonNode Field(const JsonNode& benchmark, std::string_view title) const {
    if (columns_.empty() && benchmark.IsObject()) return benchmark[title];
    const auto found = columns_.find(title);
    return found == columns_.end() ? benchmark.Absent() : benchmark.Item(found->second);
  }

  void Read(const std::string& name, const JsonNode& benchmark) {
    CheckNameLength("scenario", name);
    // Version 1 also has bare values.
    const JsonNode results = columns_.empty() && !benchmark.IsObject() ? benchmark : Field(benchmark, "result");
    const AsvMeasure measure = AsvMeasureOf(name, !Field(benchmark, "stats_number").IsNull());
    if (!results.IsArray()) return Add(name, measure, results);
    const AsvAxes axes = ReadAsvAxes(Field(benchmark, "params"));
    double combinations = 1;
    for (const std::vector<std::string>& axis : axes) combinations *= axis.size();
    if (combinations != results.size()) {
      benchmark.Fail(
          fmt::format("has {}, but its parameters make {}", Counted(results.size(), "result"), combinations));
    }
    Namesakes namesakes(builder_);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string scenario = namesakes.Scenario(AsvScenario(name, axes, i));
      CheckNameLength("scenario", scenario);
      Add(scenario, measure, results.Item(i));
    }
  }

 private:
  // asv writes NaN for a benchmark that was skipped, and null for one that failed.
  void Add(std::string_view scenario, const AsvMeasure& measure, const JsonNode& result) {
    if (result.IsNull() && !result.IsNan()) return builder_.AddError(scenario, environment_);
    builder_.Add({scenario, environment_, measure.metric, measure.unit}, result.Number());
  }

  ResultsBuilder& builder_;
  std::string environment_;
  std::map<std::string, size_t, std::less<>> columns_;
};

// When the first benchmark started; failing that, the file's date, which is the commit's. Both are in milliseconds.
std::optional<Time> AsvRunTime(const JsonNode& root, const AsvRun& run) {
  constexpr double kYear1980Ms = 315532800e3, kYear3000Ms = 32503680000e3;
  std::optional<double> first_ms;
  root["results"].ForEachMember([&](std::string_view /*name*/, const JsonNode& benchmark) {
    const auto started_ms = run.Field(benchmark, "started_at").Number();
    if (started_ms) first_ms = std::min(*started_ms, first_ms.value_or(*started_ms));
  });
  if (!first_ms) first_ms = root["date"].Number();
  if (!first_ms || *first_ms < kYear1980Ms || *first_ms > kYear3000Ms) return std::nullopt;
  return static_cast<Time>(*first_ms / 1000);
}

}  // namespace

bool IsAsv(const JsonNode& root) {
  return root.Has("commit_hash") && root.Has("results") && root["results"].IsObject();
}

void ReadAsv(const JsonNode& root, ResultsBuilder& builder) {
  AsvRun run(root, builder);
  builder.SelectRun({.commit = root["commit_hash"].Read(ReadCommit),
                     .time = builder.options().defaults.time ? std::nullopt : AsvRunTime(root, run),
                     .machine = CpuModelAt(root, {"params", "cpu"})});
  root["results"].ForEachMember([&](const std::string& name, const JsonNode& benchmark) { run.Read(name, benchmark); });
}

}  // namespace nightjar
