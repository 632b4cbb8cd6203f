#include "formats/tools/google_benchmark.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/text/fields.h"
#include "formats/tools/namesakes.h"

namespace nightjar {
namespace {

// Worst first, as a source of a benchmark's timing.
enum class RowKind { kNoTiming, kMean, kMedian, kRepetition };

struct GoogleRow {
  std::string name;
  RowKind kind = RowKind::kRepetition;
};

RowKind KindOfAggregate(std::string_view name) {
  return name == "median" ? RowKind::kMedian : name == "mean" ? RowKind::kMean : RowKind::kNoTiming;
}

// Versions before 1.5 mark an aggregate only by the end of its name.
GoogleRow ClassifyRow(const JsonNode& row) {
  const std::string name = row["name"].Text();
  const std::string type = row["run_type"].Text();
  if (type == "iteration") return {name};
  if (!type.empty() && row.Has("run_name")) {
    return {row["run_name"].Text(), KindOfAggregate(row["aggregate_name"].Text())};
  }
  for (const std::string_view suffix : {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"}) {
    if (name.ends_with(suffix)) return {name.substr(0, name.size() - suffix.size()), KindOfAggregate(suffix.substr(1))};
  }
  return {name, type.empty() ? RowKind::kRepetition : RowKind::kNoTiming};
}

// Two registrations may have one name. Since version 1.5.5 each row has its registration's indexes. Before that, a
// repetition or an aggregate that comes again belongs to the next registration.
std::vector<GoogleRow> ClassifyRows(const JsonNode& rows, ResultsBuilder& builder) {
  Namesakes namesakes(builder);
  std::unordered_map<std::string, std::string> scenarios;  // By name and registration.
  std::unordered_map<std::string, size_t> occurrences;
  std::vector<GoogleRow> classified;
  rows.ForEachItem([&](const JsonNode& node) {
    GoogleRow& row = classified.emplace_back(ClassifyRow(node));
    if (row.kind == RowKind::kNoTiming) return;
    size_t earlier = 0;
    if (!node.Has("family_index") && (node.Has("repetition_index") || node.Has("aggregate_name"))) {
      earlier = occurrences[fmt::format("{}\n{}", node["name"].Text(), node["repetition_index"].Text())]++;
    }
    const auto [found, is_new] = scenarios.try_emplace(fmt::format(
        "{}\n{}\n{}\n{}", row.name, node["family_index"].Text(), node["per_family_instance_index"].Text(), earlier));
    if (is_new) found->second = namesakes.Scenario(row.name);
    row.name = found->second;
  });
  return classified;
}

void ReadGoogleRow(const JsonNode& row, const std::string& name, ResultsBuilder& builder) {
  constexpr std::array<std::string_view, 8> kNoCounters = {"family_index", "per_family_instance_index",
                                                           "repetitions",  "repetition_index",
                                                           "threads",      "iterations",
                                                           "real_time",    "cpu_time"};
  const std::string time_unit = row.Has("time_unit") ? row["time_unit"].Text() : "ns";
  builder.Add({name, {}, kTimeMetric, time_unit}, row["real_time"].Number());
  builder.Add({name, {}, "cpu_time", time_unit}, row["cpu_time"].Number());
  row.ForEachMember([&](std::string_view key, const JsonNode& counter) {
    if (!counter.IsNumber() || std::count(kNoCounters.begin(), kNoCounters.end(), key) > 0) return;
    std::string_view unit;
    if (key == "bytes_per_second") unit = "B/s";
    if (key == "items_per_second") unit = "items/s";
    if (key == "allocs_per_iter") unit = "allocs";
    if (key == "max_bytes_used") unit = "B";
    builder.Add({name, {}, key, unit}, counter.Number());
  });
}

// The file names no model, so the count of CPUs and their caches stand for one. The clock rate varies from run to run.
std::string GoogleHardware(const JsonNode& context) {
  constexpr double kKiB = 1024;
  if (!context.Has("num_cpus") || !context["num_cpus"].IsNumber()) return {};
  std::string hardware = fmt::format("{} CPUs", context["num_cpus"].Text());
  const JsonNode caches = context["caches"];
  for (size_t i = 0; caches.IsArray() && i < caches.size(); ++i) {
    const JsonNode cache = caches.Item(i);
    if (!cache.IsObject() || !cache["level"].IsNumber() || !cache["size"].IsNumber()) continue;
    const std::string type = cache["type"].Text();
    const std::string_view letter = type == "Data" ? "d" : type == "Instruction" ? "i" : "";
    hardware +=
        fmt::format(", L{}{} {:.0f} KiB", cache["level"].Text(), letter, cache["size"].Number().value_or(0) / kKiB);
  }
  return ReadCpuModel(hardware);
}

}  // namespace

bool IsGoogleBenchmark(const JsonNode& root) {
  if (!root.Has("benchmarks") || !root["benchmarks"].IsArray()) return false;
  const JsonNode rows = root["benchmarks"];
  return root.Has("context") || rows.First().Has("real_time") || rows.First().Has("run_type");
}

void ReadGoogleBenchmark(const JsonNode& root, ResultsBuilder& builder) {
  const JsonNode context = root["context"];
  // A name that the user gives tells more than those.
  builder.SelectToolRun(context["date"].Text(),
                        builder.options().defaults.machine.empty() ? GoogleHardware(context) : "");
  const JsonNode rows = root["benchmarks"];
  const std::vector<GoogleRow> classified = ClassifyRows(rows, builder);
  // With --benchmark_report_aggregates_only there are no repetitions, and the median stands for them.
  std::unordered_map<std::string, RowKind> best;
  for (size_t i = 0; i < classified.size(); ++i) {
    const auto& [name, kind] = classified[i];
    const JsonNode row = rows.Item(i);
    if (!row["error_occurred"].IsTrue()) best[name] = std::max(best[name], kind);
  }
  auto next = classified.begin();
  rows.ForEachItem([&](const JsonNode& row) {
    const auto& [name, kind] = *next++;
    if (row["error_occurred"].IsTrue()) return builder.AddError(name);
    if (kind != RowKind::kNoTiming && kind == best[name] && !row["skipped"].IsTrue()) ReadGoogleRow(row, name, builder);
  });
}

}  // namespace nightjar
