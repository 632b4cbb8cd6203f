#include "formats/tools/action_benchmark.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <unordered_map>

#include "formats/text/date_reader.h"
#include "formats/text/fields.h"
#include "formats/tools/extra_labels.h"
#include "formats/tools/name_scopes.h"

namespace nightjar {
namespace {

// A name is one series here, whatever its unit, so the first unit names the metric and a later one must convert.
class BenchReader {
 public:
  explicit BenchReader(ResultsBuilder& builder) : builder_(builder) {}

  void Read(const JsonNode& bench, const std::string& scenario, Direction of_suite) {
    if (!bench.Has("value")) bench.Fail("has no \"value\"");
    const auto value = bench["value"].Number();
    if (!value) return;
    // For Go, the action once kept the rest of the line in the unit.
    const std::string written = bench["unit"].Text();
    const std::string_view unit = Trim(std::string_view(written).substr(0, written.find('\t')));
    const std::string_view metric = metrics_.try_emplace(scenario, MetricOfUnit(unit)).first->second;
    SeriesName name = {scenario, {}, metric, unit, bench["direction"].Read(ReadDirection)};
    if (name.direction == Direction::kUnknown) ApplySuiteDirection(of_suite, bench["name"].Text(), name);
    builder_.Add(name, value);
  }

 private:
  // The action has one direction for a whole suite, so projects file their rates among their times. Where the unit
  // contradicts the suite, the results state no direction, and the rules decide by the metric's name.
  void ApplySuiteDirection(Direction of_suite, std::string_view benchmark, SeriesName& name) {
    if (of_suite == Direction::kUnknown) return;
    if (!SpeaksAgainst(benchmark, ParseUnit(name.unit), of_suite)) {
      name.direction = of_suite;
      return;
    }
    name.unit_implies_direction = false;
    builder_.Warn(fmt::format("the suite says that {} is better, which does not hold for its results in {}",
                              DirectionName(of_suite).value_or(""), Quoted(name.unit)));
  }

  ResultsBuilder& builder_;
  std::unordered_map<std::string, std::string_view> metrics_;
};

Direction DirectionOfTool(std::string_view tool) {
  if (tool == "customBiggerIsBetter") return Direction::kHigher;
  return tool == "customSmallerIsBetter" ? Direction::kLower : Direction::kUnknown;
}

}  // namespace

bool IsCustomJson(const JsonNode& root) {
  const JsonNode first = root.First();
  // Locust's --json is a list of names too.
  return root.IsArray() && first.Has("name") && (first.Has("value") || !first.Has("num_requests"));
}

void ReadCustomJson(const JsonNode& root, ResultsBuilder& builder) {
  ExtraLabels labels;
  labels.Note(root);
  BenchReader reader(builder);
  root.ForEachItem([&](const JsonNode& bench) { reader.Read(bench, labels.Name(bench), Direction::kUnknown); });
  labels.Warn(root, builder);
}

bool IsActionHistory(const JsonNode& root) {
  if (!root.Has("entries")) return false;
  const JsonNode suites = root["entries"];
  return suites.IsObject() && (suites.size() == 0 || suites.First().IsArray());
}

void ReadActionHistory(const JsonNode& root, ResultsBuilder& builder) {
  const JsonNode suites = root["entries"];
  NameScopes scopes(builder.options());
  std::map<std::string_view, ExtraLabels> labels_by_suite;
  suites.ForEachMember([&](std::string_view suite, const JsonNode& entries) {
    CheckName("suite", suite);
    ExtraLabels& labels = labels_by_suite[suite];
    entries.ForEachItem([&](const JsonNode& entry) { labels.Note(entry["benches"]); });
    entries.ForEachItem([&](const JsonNode& entry) {
      entry["benches"].ForEachItem([&](const JsonNode& bench) { scopes.Note(suite, labels.Name(bench)); });
    });
  });
  BenchReader reader(builder);
  suites.ForEachMember([&](std::string_view suite, const JsonNode& entries) {
    const ExtraLabels& labels = labels_by_suite[suite];
    entries.ForEachItem([&](const JsonNode& entry) {
      const JsonNode commit = entry["commit"];
      RunDefaults run = {commit["id"].Read(ReadCommit), entry["date"].Read(ReadLoneTime)};
      if (run.commit.empty()) commit.Fail("has no \"id\"");
      if (!run.time) run.time = commit["timestamp"].Read(ReadLoneTime);
      builder.SelectRun(std::move(run));
      const Direction direction = DirectionOfTool(entry["tool"].Text());
      const JsonNode benches = entry["benches"];
      benches.ForEachItem(
          [&](const JsonNode& bench) { reader.Read(bench, scopes.Scenario(suite, labels.Name(bench)), direction); });
      labels.Warn(benches, builder);
    });
  });
}

std::string_view WithoutDataJsWrapper(std::string_view text) {
  std::string_view json = Trim(text);
  if (!json.starts_with("window.BENCHMARK_DATA")) return text;
  json.remove_prefix(json.find('=') + 1);
  if (json.ends_with(';')) json.remove_suffix(1);
  return json;
}

}  // namespace nightjar
