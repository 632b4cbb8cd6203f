#include "warehouse/sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace nightjar {
namespace {

// From the inside out: each node's samples in order, as arrays, which take the server far less memory than a group for
// each sample would; only the highest of each moment, so that a chunk sent twice weighs no more; their rates, less the
// negative ones of a counter's reset; all nodes together.
// No alias has a column's name, because in ClickHouse it would hide that column from the whole statement.
constexpr std::string_view kReduction = R"(
SELECT {keys}, sum(node_count) AS used_count, max(node_pr) AS pr, max(times[-1]) AS last_time,
  argMax(readings[-1], (times[-1], readings[-1])) AS latest_value,
  maxArray(readings) AS max_value, avgArray(readings) AS mean_value, sum(length(rates)) AS rate_count,
  maxIf(arraySum(rates) / length(rates), notEmpty(rates)) AS top_node_mean_rate,
  maxIf(arrayReduce('quantile(0.95)', rates), notEmpty(rates)) AS top_node_p95_rate,
  avgArray(rates) AS mean_rate, quantileArray(0.95)(rates) AS p95_rate, maxArray(rates) AS max_rate
FROM (
  SELECT {keys}, node_count, node_pr, times, readings,
    arrayFilter(r -> r >= 0, arrayMap((v1, v0, t1, t0) -> (v1 - v0) / (t1 - t0),
      arrayPopFront(readings), arrayPopBack(readings), arrayPopFront(times), arrayPopBack(times))) AS rates
  FROM (
    SELECT {keys}, node_count, node_pr,
      arrayFilter((t, n) -> n = 1, all_times, arrayEnumerateUniq(all_times)) AS times,
      arrayFilter((v, n) -> n = 1, all_readings, arrayEnumerateUniq(all_times)) AS readings
    FROM (
      SELECT {keys}, count() AS node_count, max({pr}) AS node_pr,
        arraySort(groupArray(toUInt32(ts))) AS all_times,
        arraySort((v, t) -> (t, -v), groupArray(value), groupArray(toUInt32(ts))) AS all_readings
      FROM {table}
      WHERE run_id IN ({run_ids}) AND {days} AND {used}
      GROUP BY {keys}, node)))
GROUP BY {keys}
ORDER BY {keys})";

template <typename Texts>
std::string SqlList(const Texts& texts) {
  std::vector<std::string> literals;
  literals.reserve(texts.size());
  for (const auto& text : texts) literals.push_back(SqlString(text));
  return fmt::format("{}", fmt::join(literals, ", "));
}

std::string Midnight(Day day) {
  constexpr Day kLastDay = 49710;  // A DateTime has 32 bits.
  return fmt::format("toDateTime({})", std::clamp<Day>(day, 0, kLastDay) * kSecondsPerDay);
}

std::string WithinDays(Day first, Day last) {
  return fmt::format("ts >= {} AND ts < {}", Midnight(first), Midnight(last + 1));
}

// The nodes "all" and "bench" are no servers. Only the benchmark's own figures and failures are taken from them.
std::string UsedRows() {
  std::set<std::string> sampled;
  std::set<std::string> failures;
  for (const WarehouseMetric& metric : NamedWarehouseMetrics()) {
    if (metric.source != "prom" && metric.source != "container") continue;
    (metric.counts_failures ? failures : sampled).insert(metric.name);
  }
  return fmt::format(
      "isFinite(value) AND (source = 'bench' OR (source = 'prom' AND name IN ({})) OR (node NOT IN ('all', 'bench') "
      "AND ((source = 'mntr' AND substring(name, 1, 3) = 'zk_') OR (source IN ('prom', 'container') AND name IN "
      "({})))))",
      SqlList(failures), SqlList(sampled));
}

}  // namespace

std::string SqlTableName(const std::string& name) {
  const auto plain = [](std::string_view part) {
    return !part.empty() && std::all_of(part.begin(), part.end(),
                                        [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; });
  };
  const std::vector<std::string_view> parts = Split(name, '.');
  if (parts.size() > 2 || !std::all_of(parts.begin(), parts.end(), plain)) {
    throw InputError(fmt::format("{} is not TABLE or DATABASE.TABLE in letters, digits, _ and -", Quoted(name)));
  }
  return fmt::format("`{}`", fmt::join(parts, "`.`"));
}

std::string SqlString(std::string_view text) {
  std::string literal = "'";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    literal += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02X}", c);
  }
  return literal + "'";
}

std::string CountDaysSql(const std::string& table, Day first) {
  return fmt::format("SELECT intDiv(toUInt32(ts), {}) AS day, count() AS row_count FROM {} WHERE ts >= {} GROUP BY day",
                     kSecondsPerDay, table, Midnight(first));
}

std::string CountRunsSql(const std::string& table, DaySpan days) {
  return fmt::format(
      "SELECT intDiv(toUInt32(ts), {}) AS day, run_id, count() AS row_count, countIf({}) AS used_count FROM {} WHERE "
      "{} "
      "GROUP BY day, run_id ORDER BY day, run_id",
      kSecondsPerDay, UsedRows(), table, WithinDays(days.first, days.last));
}

std::string ReduceRunsSql(const std::string& table, DaySpan days, const std::set<std::string>& run_ids,
                          bool has_pr_column) {
  return fmt::format(kReduction, fmt::arg("keys", "run_id, commit_sha, branch, scenario, backend, source, name"),
                     fmt::arg("pr", has_pr_column ? "toUInt32OrZero(ifNull(toString(pull_request_number), ''))" : "0"),
                     fmt::arg("table", table), fmt::arg("run_ids", SqlList(run_ids)),
                     fmt::arg("days", WithinDays(days.first - 1, days.last + 1)), fmt::arg("used", UsedRows()));
}

std::string_view ColumnOf(Statistic statistic) {
  constexpr std::array<std::string_view, 8> kColumns = {"latest_value",       "max_value",         "mean_value",
                                                        "top_node_mean_rate", "top_node_p95_rate", "mean_rate",
                                                        "p95_rate",           "max_rate"};
  return kColumns.at(static_cast<size_t>(statistic));
}

}  // namespace nightjar
