#include "formats/tools/benchmark_dotnet.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>
#include <string>

#include "formats/tools/json_tools.h"
#include "formats/tools/name_scopes.h"
#include "formats/tools/namesakes.h"

namespace nightjar {
namespace {

// Old versions have no FullName.
std::string DotNetName(const JsonNode& benchmark) {
  if (std::string name = benchmark["FullName"].Text(); !name.empty()) return name;
  std::string name;
  for (const std::string_view key : {"Namespace", "Type", "Method"}) {
    const std::string part = benchmark[key].Text();
    if (!part.empty()) name.append(name.empty() ? "" : ".").append(part);
  }
  const std::string parameters = benchmark["Parameters"].Text();
  return parameters.empty() ? name : fmt::format("{}({})", name, parameters);
}

// DisplayInfo is "Type.Method: Job(Setting=1) [Size=16]". A job that has no name gets a made-up one, such as
// "Job-QWERTY", and then only its settings are sure to last.
std::string DotNetJob(const JsonNode& benchmark) {
  static const RE2 display(R"(^[^']*?(?:'.*?')?: (.*?)(?: \[|$))");
  static const RE2 unnamed(R"(Job-[A-Z]{6}\((.*)\))");
  std::string job;
  RE2::PartialMatch(benchmark["DisplayInfo"].Text(), display, &job);
  std::string settings;
  return RE2::FullMatch(job, unnamed, &settings) ? settings : job;
}

// What diagnosers measured, beyond the memory that is read from "Memory".
void ReadDotNetMetric(const JsonNode& metric, std::string_view scenario, ResultsBuilder& builder) {
  // Collections come in steps, and follow from the bytes allocated.
  static const RE2 of_memory(R"(Gen\dCollects|Allocated Memory)");
  const JsonNode descriptor = metric["Descriptor"];
  const std::string id = descriptor["Id"].Text();
  if (RE2::FullMatch(id, of_memory)) return;
  const Direction direction = descriptor["TheGreaterTheBetter"].IsTrue() ? Direction::kHigher : Direction::kLower;
  builder.Add({scenario, {}, id, descriptor["Unit"].Text() == "B" ? "B" : "", direction}, metric["Value"].Number());
}

void ReadDotNetBenchmark(const JsonNode& benchmark, std::string_view scenario, ResultsBuilder& builder) {
  const JsonNode statistics = benchmark["Statistics"];
  if (statistics.IsNull()) return builder.AddError(scenario);
  builder.Add({scenario, {}, kTimeMetric, "ns"}, TypicalOf(statistics, "Median", "Mean"));
  // Without the memory diagnoser, some versions write zeros here.
  const JsonNode memory = benchmark["Memory"];
  if (memory["TotalOperations"].Number() != 0) {
    builder.Add({scenario, {}, kAllocatedBytesMetric, "B"}, memory["BytesAllocatedPerOperation"].Number());
  }
  benchmark["Metrics"].ForEachItem([&](const JsonNode& metric) { ReadDotNetMetric(metric, scenario, builder); });
}

}  // namespace

bool IsBenchmarkDotNet(const JsonNode& root) {
  return root.Has("HostEnvironmentInfo") ? root.Has("Benchmarks") : HoldsListOf(root, "Benchmarks", "Statistics");
}

void ReadBenchmarkDotNet(const JsonNode& root, ResultsBuilder& builder) {
  std::string model = CpuModelAt(root, {"HostEnvironmentInfo", "ProcessorName"});
  // Old versions wrote the lazy value that held it.
  if (model.empty()) model = CpuModelAt(root, {"HostEnvironmentInfo", "ProcessorName", "Value"});
  builder.SelectRun({.machine = std::move(model)});
  const JsonNode benchmarks = root["Benchmarks"];
  std::set<std::string> jobs;
  NameScopes scopes(builder.options());
  benchmarks.ForEachItem(
      [&](const JsonNode& benchmark) { scopes.Note(*jobs.insert(DotNetJob(benchmark)).first, DotNetName(benchmark)); });
  Namesakes namesakes(builder);
  benchmarks.ForEachItem([&](const JsonNode& benchmark) {
    ReadDotNetBenchmark(benchmark, namesakes.Scenario(scopes.Scenario(DotNetJob(benchmark), DotNetName(benchmark))),
                        builder);
  });
}

}  // namespace nightjar
