#include "formats/tools/benchmark_js.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <string>

#include "base/text.h"
#include "formats/tools/namesakes.h"
#include "formats/tools/tool_log.h"

namespace nightjar {
namespace {

// "name x 1,204 ops/sec ±1.10% (80 runs sampled)". Consoles garble the ±, and imitators use other units.
const RE2& BenchmarkJsResult() {
  static const RE2 pattern(R"((?m)^(.*\S) +x +(\S+) +(\S+) +\S+ ?% +\(\d+ runs? sampled\))");
  return pattern;
}

// An error is printed as "name: " and then its enumerable members, of which most errors have none.
bool MayBeBenchmarkJsError(std::string_view line) {
  static const RE2 pattern(R"(: +$|Error: |[ ,](?:errno|code): )");
  return RE2::PartialMatch({line.data(), line.size()}, pattern);
}

}  // namespace

bool IsBenchmarkJs(std::string_view text) { return RE2::PartialMatch({text.data(), text.size()}, BenchmarkJsResult()); }

void ReadBenchmarkJs(std::string_view text, ResultsBuilder& builder) {
  ReadWithNumbers(builder, NumberReader::Habit::kPointAndGroups, [&](NumberReader& numbers) {
    Namesakes namesakes(builder);
    ForEachLine(text, builder.options().name, [&](std::string_view line, size_t number) {
      std::string name, value, unit;
      if (RE2::PartialMatch({line.data(), line.size()}, BenchmarkJsResult(), &name, &value, &unit)) {
        const std::string scenario = namesakes.Scenario(std::string(Trim(name)));
        builder.Add({scenario, {}, MetricOfUnit(unit), unit}, numbers.Read(value, number));
      } else if (MayBeBenchmarkJsError(line) || line.find(" sampled)") != std::string_view::npos) {
        builder.Warn(fmt::format("line {}, {}, may be a benchmark that gave no result", number, Quoted(Trim(line))));
      }
    });
  });
}

}  // namespace nightjar
