#include "formats/tools/other_outputs.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "formats/table/table_reader.h"
#include "formats/tools/locust.h"

namespace nightjar {
namespace {

struct KnownTool {
  std::string_view name;
  std::string_view remedy;
  const char* text_pattern;  // Of a line that only its other outputs have.
  // For each of its other JSON files, keys that the root or its first item has.
  std::array<std::array<std::string_view, 2>, 3> json_keys = {};
};

constexpr KnownTool kK6Tool = {
    "k6", "run it with --summary-export FILE", R"((http_req|iteration)_duration\.+:)", {{{"metric", "data"}}}};

constexpr std::array kKnownTools = {
    KnownTool{"Google Benchmark", "run it with --benchmark_format=json",
              R"(CPU +Iterations|^"?name"?,"?iterations"?,"?real_time)"},
    KnownTool{"JMH", "run it with -rf json", R"(^# JMH version|Benchmark +(\(\S+\) +)*Mode +(Cnt|Samples) +Score)"},
    KnownTool{
        "BenchmarkDotNet", "run it with --exporters json",
        R"(BenchmarkDotNet[ =]v?\d|// \* Summary \*|Method *[|,;].*\bMean *[|,;] *(Error|StdDev)|<BenchmarkDotNetCaption>)"},
    KnownTool{"pytest-benchmark", "run it with --benchmark-json FILE", R"(^Name \(time in \S+\) +Min)"},
    KnownTool{"hyperfine", "run it with --export-json FILE",
              R"(Time \((mean|abs) \S+( \S+)?\):|^command,mean,stddev|^\| Command \| Mean)"},
    kK6Tool,
    KnownTool{
        "Locust",
        "run it with --csv PREFIX, and give the file PREFIX_stats.csv",
        R"(Name +# reqs|^"?Method"?,"?Name"?,"?Error"?,|^"?Count"?,"?Message"?,"?Traceback|^"Name","# requests","50%")",
        {{{"num_requests", "response_times"}}}},
    KnownTool{"vitest",
              "run `vitest bench` with --outputJson FILE",
              R"(name +hz +min +max +mean)",
              {{{"numTotalTestSuites", "testResults"}}}},
    KnownTool{"pyperf", "run it with --output FILE", R"((Mean|Median) \+- (std dev|MAD):)"},
    KnownTool{"asv",
              "give the folder that `asv run` fills, its results_dir, or the files in it that are named by commit",
              R"(Running \d+ total benchmarks \(\d+ commits)",
              {{{"machine", "version"}, {"param_names", "unit"}}}},
    KnownTool{"Catch2", "run it with --reporter xml", nullptr, {{{"test-run", "metadata"}}}},
    KnownTool{"Criterion",
              "give what `cargo bench` prints, or run `cargo criterion` with --message-format=json",
              nullptr,
              {{{"point_estimate", "confidence_interval"}, {"iters", "sampling_mode"}, {"group_id", "full_id"}}}},
    KnownTool{"gungraun or iai-callgrind",
              "run it with --output-format=default, and give what it prints",
              nullptr,
              {{{"function_name", "module_path"}}}},
    KnownTool{"libtest",
              "run `cargo bench` with --format pretty, and give what it prints",
              nullptr,
              {{{"event", "test_count"}, {"median", "deviation"}}}},
};

std::string AdviceOn(const KnownTool& tool) {
  return fmt::format("this is output of {} in a form that is not read; {}", tool.name, tool.remedy);
}

}  // namespace

std::optional<std::string> AdviceOnText(std::string_view log) {
  if (RE2::PartialMatch({log.data(), log.size()}, R"((?m)^(ok|\?) +\t\S+\t)")) {
    return "this is output of `go test` with no benchmark in it; run it with a -bench pattern that matches some";
  }
  for (const KnownTool& tool : kKnownTools) {
    if (tool.text_pattern == nullptr) continue;
    if (RE2::PartialMatch({log.data(), log.size()}, RE2(fmt::format("(?m){}", tool.text_pattern)))) {
      return AdviceOn(tool);
    }
  }
  return std::nullopt;
}

std::optional<std::string> AdviceOnTable(std::string_view text) {
  if (IsLocustHistory(text)) {
    return "this is Locust's history, with a row for each second; give the file PREFIX_stats.csv that --csv PREFIX "
           "also writes";
  }
  const auto points = TableReader::Open(text, "", {{"metricname"}, {"metricvalue"}, {"expectedresponse"}});
  if (points && points->Has({"expectedresponse"})) return AdviceOn(kK6Tool);
  return std::nullopt;
}

std::optional<std::string> AdviceOnJson(const JsonNode& root) {
  const auto has_keys = [&](const std::array<std::string_view, 2>& keys) {
    const auto in = [&](const JsonNode& node) { return node.Has(keys[0]) && node.Has(keys[1]); };
    return !keys[0].empty() && (in(root) || in(root.First()));
  };
  for (const KnownTool& tool : kKnownTools) {
    if (std::ranges::any_of(tool.json_keys, has_keys)) return AdviceOn(tool);
  }
  return std::nullopt;
}

}  // namespace nightjar
