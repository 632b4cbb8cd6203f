#include "warehouse/reduced_runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "formats/json/json_node.h"
#include "formats/text/fields.h"
#include "formats/text/results_builder.h"
#include "warehouse/sql.h"

namespace nightjar {
namespace {

// A run while its rows are being read.
struct OpenRun {
  std::optional<Time> bench_time;
  Time sample_time = 0;
  std::optional<PrNumber> pr;
  std::map<std::string, double> values;
  std::map<std::string, double> failures;
};

void AddReducedRow(const JsonNode& row, OpenRun& run) {
  const std::string source = row["source"].Text();
  const std::string name = row["name"].Text();
  const auto time = static_cast<Time>(row["last_time"].Number().value_or(0));
  run.sample_time = std::max(run.sample_time, time);
  if (source == "bench") run.bench_time = std::max(run.bench_time.value_or(time), time);
  const double pr = row["pr"].Number().value_or(0);
  if (pr >= 1 && pr <= std::numeric_limits<int>::max()) run.pr = PrNumber(static_cast<int>(pr));
  const bool has_rates = row["rate_count"].Number() > 0;
  for (const WarehouseMetric& metric : WarehouseMetricsOf(source, name)) {
    const auto value = row[ColumnOf(metric.statistic)].Number();
    // ClickHouse gives 0 as the maximum of nothing.
    if (!value || (metric.statistic >= Statistic::kTopNodeMeanRate && !has_rates)) continue;
    // A name that the harness happens to share with a derived metric must not displace it.
    if (metric.metric == name && run.values.contains(name)) continue;
    run.values[metric.metric] = *value * metric.multiplier / metric.divisor;
    if (metric.counts_failures && *value != 0) run.failures[metric.metric] = *value;
  }
}

void AddRunResults(const ReducedRun& reduced, ResultsBuilder& builder) {
  RunDefaults run = reduced.run;
  run.commit = ReadCommit(run.commit);
  if (run.commit.empty()) throw BadValue("it names no commit");
  if (reduced.scenario.empty()) throw BadValue("it names no scenario");
  CheckName("scenario", reduced.scenario);
  CheckName("backend", reduced.backend);
  builder.SelectRun(run);
  for (const auto& [metric, value] : reduced.values) {
    try {
      builder.Add({.scenario = reduced.scenario, .backend = reduced.backend, .metric = metric}, value);
    } catch (const BadValue& error) {
      builder.Warn(fmt::format("a value of run {} is left out: {}", Quoted(run.id), error.what()));
    }
  }
}

}  // namespace

ReducedRuns ReadReducedRuns(const JsonNode& rows) {
  ReducedRuns reduced;
  std::map<std::array<std::string, 5>, OpenRun> open;
  rows.ForEachItem([&](const JsonNode& row) {
    reduced.row_count += static_cast<int64_t>(row["used_count"].Number().value_or(0));
    AddReducedRow(row, open[{row["run_id"].Text(), row["commit_sha"].Text(), row["branch"].Text(),
                             row["scenario"].Text(), row["backend"].Text()}]);
  });
  for (auto& [key, run] : open) {
    const auto& [id, commit, branch, scenario, backend] = key;
    auto& values = run.bench_time ? run.values : run.failures;
    if (values.empty()) continue;
    // Keeper's harness writes "prod-mix-fault[default]", and the backend once more in its own column.
    const Series name = WithoutBackendSuffix({scenario, backend});
    reduced.by_id[id].push_back({{commit, run.bench_time.value_or(run.sample_time), id, branch, run.pr},
                                 name.scenario,
                                 name.backend,
                                 std::move(values)});
  }
  return reduced;
}

Results ToResults(const ReducedRuns& runs) {
  const ReadOptions options{.name = "warehouse"};
  ResultsBuilder builder(options);
  for (const std::string& warning : runs.warnings) builder.Warn(warning);
  for (const auto& [id, parts] : runs.by_id) {
    for (const ReducedRun& part : parts) {
      try {
        AddRunResults(part, builder);
      } catch (const BadValue& error) {
        builder.Warn(fmt::format("run {} is left out: {}", Quoted(id), error.what()));
      }
    }
  }
  return builder.Take();
}

}  // namespace nightjar
