#include "formats/tools/json_tools.h"

#include <fmt/format.h>

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/statistics.h"
#include "base/text.h"
#include "formats/text/fields.h"
#include "formats/tools/namesakes.h"
#include "formats/tools/parameters.h"

namespace nightjar {
namespace {

// pyperf moves what all runs share up to their benchmark, and what all benchmarks share up to the suite.
std::string PyperfMetadata(const JsonNode& suite, const JsonNode& benchmark, std::string_view key) {
  const JsonNode runs = benchmark["runs"];
  const JsonNode run = runs.First();
  for (const JsonNode& metadata :
       {run["metadata"], benchmark["metadata"], benchmark["common_metadata"], suite["metadata"]}) {
    if (metadata.Has(key)) return metadata[key].Text();
  }
  return {};
}

// Without the warm-ups. Before version 0.9.6 they were called samples.
std::vector<double> PyperfValues(const JsonNode& benchmark) {
  std::vector<double> values;
  benchmark["runs"].ForEachItem([&](const JsonNode& run) {
    run[run.Has("samples") ? "samples" : "values"].ForEachItem([&](const JsonNode& item) {
      if (const auto value = item.Number()) values.push_back(*value);
    });
  });
  return values;
}

std::string CpuModelBelow(const JsonNode& node, std::span<const std::string_view> keys) {
  if (keys.empty()) return node.IsObject() || node.IsArray() ? "" : ReadCpuModel(node.Text());
  return node.Has(keys.front()) ? CpuModelBelow(node[keys.front()], keys.subspan(1)) : "";
}

}  // namespace

std::string CpuModelAt(const JsonNode& node, std::initializer_list<std::string_view> keys) {
  return CpuModelBelow(node, keys);
}

std::optional<double> TypicalOf(const JsonNode& statistics, std::string_view median, std::string_view mean) {
  if (!statistics.Has(median) && !statistics.Has(mean)) {
    statistics.Fail(fmt::format(R"(has neither "{}" nor "{}")", median, mean));
  }
  const auto value = statistics[median].Number();
  return value ? value : statistics[mean].Number();
}

bool HoldsListOf(const JsonNode& root, std::string_view list, std::string_view key) {
  if (!root.Has(list)) return false;
  const JsonNode items = root[list];
  return items.IsArray() && (items.size() == 0 || items.First().Has(key));
}

bool IsPytestBenchmark(const JsonNode& root) { return HoldsListOf(root, "benchmarks", "stats"); }

void ReadPytestBenchmark(const JsonNode& root, ResultsBuilder& builder) {
  std::string model = CpuModelAt(root, {"machine_info", "cpu", "brand_raw"});
  // As py-cpuinfo called it before version 6.
  if (model.empty()) model = CpuModelAt(root, {"machine_info", "cpu", "brand"});
  builder.SelectToolRun(root["datetime"].Text(), std::move(model));
  const JsonNode benchmarks = root["benchmarks"];
  benchmarks.ForEachItem([&](const JsonNode& item) {
    const std::string name = item[item.Has("fullname") ? "fullname" : "name"].Text();
    if (item["has_error"].IsTrue()) return builder.AddError(name);
    builder.Add({name, {}, kTimeMetric, "s"}, TypicalOf(item["stats"]));
  });
}

bool IsPyperf(const JsonNode& root) { return HoldsListOf(root, "benchmarks", "runs"); }

void ReadPyperf(const JsonNode& root, ResultsBuilder& builder) {
  Namesakes namesakes(builder);
  root["benchmarks"].ForEachItem([&](const JsonNode& benchmark) {
    const std::string name = namesakes.Scenario(PyperfMetadata(root, benchmark, "name"));
    std::string unit = PyperfMetadata(root, benchmark, "unit");
    CheckNameLength("scenario", name);
    CheckNameLength("unit", unit);
    if (unit.empty()) unit = "second";
    if (unit == "integer") unit.clear();
    std::vector<double> values = PyperfValues(benchmark);
    if (values.empty()) return builder.Warn(fmt::format("{} has no values: it was only calibrated", Quoted(name)));
    builder.SelectRun({.machine = ReadCpuModel(PyperfMetadata(root, benchmark, "cpu_model_name"))});
    builder.Add({name, {}, MetricOfUnit(unit), unit}, Median(std::move(values)));
  });
}

bool IsVitest(const JsonNode& root) {
  return HoldsListOf(root, "files", "groups") || (root.Has("numTotalTestSuites") && root["testResults"].IsObject());
}

void ReadVitest(const JsonNode& root, ResultsBuilder& builder) {
  Namesakes namesakes(builder);
  const auto read_group = [&](const std::string& group, const JsonNode& benchmarks) {
    CheckNameLength("group", group);
    benchmarks.ForEachItem([&](const JsonNode& benchmark) {
      const std::string name = namesakes.Scenario(group + (group.empty() ? "" : " > ") + benchmark["name"].Text());
      // One that threw is listed without statistics.
      if (!benchmark.Has("mean") && !benchmark.Has("median")) return builder.AddError(name);
      builder.Add({name, {}, kTimeMetric, "ms"}, TypicalOf(benchmark));
    });
  };
  root["files"].ForEachItem([&](const JsonNode& file) {
    if (file["groups"].size() == 0) {
      builder.Warn(fmt::format("{} gave no results; it may have failed to load", Quoted(file["filepath"].Text())));
    }
    file["groups"].ForEachItem(
        [&](const JsonNode& group) { read_group(group["fullName"].Text(), group["benchmarks"]); });
  });
  // The JSON reporter that came before --outputJson.
  root["testResults"].ForEachMember(read_group);
}

bool IsHyperfine(const JsonNode& root) { return HoldsListOf(root, "results", "command"); }

void ReadHyperfine(const JsonNode& root, ResultsBuilder& builder) {
  Namesakes namesakes(builder);
  root["results"].ForEachItem([&](const JsonNode& item) {
    const std::string name =
        namesakes.Scenario(WithParameters(item["command"].Text(), ReadParameters(item["parameters"])));
    bool failed = false;
    item["exit_codes"].ForEachItem([&](const JsonNode& code) { failed = failed || code.Number() != 0; });
    if (failed) return builder.AddError(name);
    builder.Add({name, {}, kTimeMetric, "s"}, TypicalOf(item));
  });
}

bool IsBmf(const JsonNode& root) {
  const JsonNode benchmark = root.First();
  return root.IsObject() && (root.size() == 0 || (benchmark.IsObject() && benchmark.First().Has("value")));
}

void ReadBmf(const JsonNode& root, ResultsBuilder& builder) {
  // The format has no units: those of Bencher's built-in measures are fixed.
  static const std::map<std::string, std::string_view> units = {
      {"latency", "ns"},  {"throughput", "ops/s"},          {"build-time", "s"},
      {"file-size", "B"}, {"instructions", "instructions"}, {"estimated-cycles", "cycles"}};
  root.ForEachMember([&](std::string_view name, const JsonNode& measures) {
    measures.ForEachMember([&](std::string_view measure, const JsonNode& metric) {
      if (!metric.Has("value")) metric.Fail("has no \"value\"");
      const std::string slug = Lower(measure);
      const auto unit = units.find(slug);
      builder.Add({name, {}, slug == "latency" ? kTimeMetric : measure, unit == units.end() ? "" : unit->second},
                  metric["value"].Number());
    });
  });
}

bool IsCriterionMessage(const JsonNode& root) { return root.Has("reason"); }

void ReadCriterionMessage(const JsonNode& root, ResultsBuilder& builder) {
  if (root["reason"].Text() != "benchmark-complete") return;
  const JsonNode typical = root["typical"];
  builder.Add({root["id"].Text(), {}, kTimeMetric, typical["unit"].Text()}, typical["estimate"].Number());
}

}  // namespace nightjar
