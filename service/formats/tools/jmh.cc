#include "formats/tools/jmh.h"

#include <map>
#include <optional>
#include <string>

#include "base/text.h"
#include "formats/table/table_reader.h"
#include "formats/text/fields.h"
#include "formats/tools/parameters.h"
#include "formats/tools/tool_table.h"

namespace nightjar {
namespace {

struct JmhScore {
  std::string unit;
  std::optional<double> value;
};

std::string JmhScenario(std::string_view benchmark, const BenchmarkParameters& parameters, const std::string& threads,
                        const std::string& mode) {
  return WithParameters(std::string(benchmark), parameters,
                        {threads.empty() || threads == "1" ? "" : "threads=" + threads,
                         mode == "sample" || mode == "ss" ? "mode=" + mode : ""});
}

void AddJmhPrimary(std::string_view scenario, std::string_view mode, const JmhScore& score, ResultsBuilder& builder) {
  if (mode == "thrpt") {
    return builder.Add({scenario, {}, kThroughputMetric, score.unit, Direction::kHigher}, score.value);
  }
  builder.Add({scenario, {}, kTimeMetric, score.unit}, score.value);
}

void AddJmhSecondary(std::string_view scenario, std::string_view metric, const JmhScore& score,
                     ResultsBuilder& builder) {
  if (metric.starts_with("·")) metric.remove_prefix(std::string_view("·").size());
  // Garbage per second rises when the code gets faster. Its twin per operation, ".norm", is the one to judge.
  if (metric.starts_with("gc.") && score.unit.ends_with("/sec")) return;
  builder.Add({scenario, {}, metric, score.unit}, score.value);
}

std::optional<TableReader> OpenJmhCsv(std::string_view text, const std::string& name) {
  auto table = TableReader::Open(text, name, {{"benchmark"}, {"mode"}, {"score"}});
  const bool is_jmh = table && table->Has({"benchmark"}) && table->Has({"mode"}) && table->Has({"score"}) &&
                      table->Has({"unit", "units"});
  return is_jmh ? table : std::nullopt;
}

std::string ReadJmhMode(std::string_view cell) {
  std::string mode = Lower(cell);
  if (mode == "thrpt" || mode == "avgt" || mode == "sample" || mode == "ss") return mode;
  throw BadValue("must be thrpt, avgt, sample or ss");
}

// The columns "Param: size", by the parameter's name.
std::map<std::string, size_t> JmhParameterColumns(const TableReader& table) {
  constexpr std::string_view kPrefix = "param:";
  std::map<std::string, size_t> columns;
  for (size_t column = 0; column < table.header().size(); ++column) {
    const std::string_view title = table.header()[column];
    if (!Lower(title).starts_with(kPrefix)) continue;
    if (!columns.emplace(Trim(title.substr(kPrefix.size())), column).second) {
      table.Fail("the header has it twice", column);
    }
  }
  return columns;
}

void ReadJmhRows(TableReader& table, NumberReader& numbers, ResultsBuilder& builder) {
  const TableReader::Column benchmark_column = table.Find({"benchmark"});
  const TableReader::Column mode_column = table.Find({"mode"});
  const TableReader::Column threads_column = table.Find({"threads"});
  const TableReader::Column score_column = table.Find({"score"});
  const TableReader::Column unit_column = table.Find({"unit", "units"});
  const std::map<std::string, size_t> parameter_columns = JmhParameterColumns(table);
  while (table.Next(table.header().size())) {
    BenchmarkParameters parameters;
    for (const auto& [key, column] : parameter_columns) {
      // Another benchmark's parameter is blank.
      if (!table.Cell(column).empty()) parameters[key] = table.Cell(column);
    }
    // A secondary metric has a row of its own, named "benchmark:metric".
    const std::string_view name = table.Cell(benchmark_column);
    if (name.empty()) table.Fail("is blank", benchmark_column);
    const size_t colon = name.find(':');
    const std::string mode = table.Read(mode_column, ReadJmhMode);
    const int threads = table.Read(threads_column, ReadCount).value_or(1);
    const std::string scenario = JmhScenario(name.substr(0, colon), parameters, std::to_string(threads), mode);
    const JmhScore score = {std::string(table.Cell(unit_column)), table.Number(score_column, numbers)};
    if (colon == std::string_view::npos) {
      AddJmhPrimary(scenario, mode, score, builder);
    } else {
      AddJmhSecondary(scenario, name.substr(colon + 1), score, builder);
    }
  }
}

}  // namespace

bool IsJmh(const JsonNode& root) { return root.IsArray() && root.First().Has("primaryMetric"); }

void ReadJmh(const JsonNode& root, ResultsBuilder& builder) {
  const auto score_of = [](const JsonNode& metric) {
    return JmhScore{metric["scoreUnit"].Text(), metric["score"].Number()};
  };
  root.ForEachItem([&](const JsonNode& item) {
    const std::string mode = item["mode"].Text();
    const std::string scenario =
        JmhScenario(item["benchmark"].Text(), ReadParameters(item["params"]), item["threads"].Text(), mode);
    const JsonNode primary = item["primaryMetric"];
    if (!primary.Has("score")) primary.Fail("has no \"score\"");
    AddJmhPrimary(scenario, mode, score_of(primary), builder);
    item["secondaryMetrics"].ForEachMember([&](std::string_view metric, const JsonNode& secondary) {
      AddJmhSecondary(scenario, metric, score_of(secondary), builder);
    });
  });
}

bool IsJmhCsv(std::string_view text) { return OpenJmhCsv(text, "").has_value(); }

void ReadJmhCsv(std::string_view text, ResultsBuilder& builder) {
  const auto table = OpenJmhCsv(text, builder.options().name);
  if (!table) throw BadValue("no header with JMH's columns Benchmark, Mode, Score and Unit");
  ReadToolTable(*table, builder, ReadJmhRows);
}

}  // namespace nightjar
