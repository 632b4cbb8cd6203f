#include "formats/tools/locust.h"

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/table/table_reader.h"
#include "formats/text/fields.h"
#include "formats/tools/tool_table.h"

namespace nightjar {
namespace {

// Before version 1.0, the counts were "# requests" and "# failures".
const TableReader::Names kLocustRequests = {"requestcount", "requests"};
const TableReader::Names kLocustFailures = {"failurecount", "failures"};

std::optional<TableReader> OpenLocustTable(std::string_view text, const std::string& name) {
  auto table = TableReader::Open(text, name, {{"name"}, {"type", "method"}, {"requests/s"}});
  return table && table->Has({"name"}) && table->Has({"requests/s"}) ? table : std::nullopt;
}

// The extremes are left out: each is a single request.
std::vector<std::pair<std::string_view, TableReader::Column>> LocustLatencyColumns(const TableReader& table) {
  return {{"latency_avg", table.Find({"averageresponsetime"})},
          {"latency_p50", table.Find({"medianresponsetime", "50%"})},
          {"latency_p90", table.Find({"90%"})},
          {"latency_p95", table.Find({"95%"})},
          {"latency_p99", table.Find({"99%"})}};
}

void ReadLocustRows(TableReader& table, NumberReader& numbers, ResultsBuilder& builder) {
  const TableReader::Column type_column = table.Find({"type", "method"});
  const TableReader::Column name_column = table.Find({"name"});
  const TableReader::Column requests_column = table.Find(kLocustRequests);
  const TableReader::Column failures_column = table.Find(kLocustFailures);
  const TableReader::Column rate_column = table.Find({"requests/s"});
  const auto latency_columns = LocustLatencyColumns(table);
  bool is_past_total = false;
  while (table.Next(table.header().size())) {
    // The row of all requests has no type.
    const std::string_view type = IsBlankField(table.Cell(type_column)) ? "" : table.Cell(type_column);
    const std::string scenario(Trim(fmt::format("{} {}", type, table.Cell(name_column))));
    if (is_past_total && (type.empty() || table.Cell(name_column).empty()) && scenario != "Aggregated") {
      table.Fail("this row follows Locust's own total, and lacks a type or a name; remove it");
    }
    is_past_total = scenario == "Aggregated";
    builder.Add({scenario, {}, kRequestRateMetric, "req/s"}, table.Number(rate_column, numbers));
    const double requests = table.Number(requests_column, numbers);
    // With no request, Locust writes 0 for times that were never measured.
    if (requests == 0) continue;
    const double failures = table.Number(failures_column, numbers);
    builder.Add({scenario, {}, kFailedRequestsMetric, "%", Direction::kLower}, failures * 100 / requests);
    for (const auto& [metric, column] : latency_columns) {
      builder.Add({scenario, {}, metric, "ms"}, table.Number(column, numbers));
    }
  }
}

}  // namespace

bool IsLocustStats(std::string_view text) {
  const auto table = OpenLocustTable(text, "");
  return table && table->Has(kLocustRequests) && table->Has(kLocustFailures) && !table->Has({"timestamp"});
}

void ReadLocustStats(std::string_view text, ResultsBuilder& builder) {
  const auto table = OpenLocustTable(text, builder.options().name);
  if (!table || !IsLocustStats(text)) {
    throw BadValue("no header of Locust's PREFIX_stats.csv, which --csv PREFIX writes");
  }
  ReadToolTable(*table, builder, ReadLocustRows);
}

bool IsLocustHistory(std::string_view text) {
  const auto table = OpenLocustTable(text, "");
  return table && table->Has({"timestamp"}) && table->Has({"50%"}) &&
         table->Has({"usercount", "totalrequestcount", "requests"});
}

}  // namespace nightjar
