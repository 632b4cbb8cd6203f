#include "warehouse/clickhouse.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "formats/json/json_node.h"
#include "formats/json/json_reader.h"

namespace nightjar {
namespace {

int64_t WholeNumber(const JsonNode& node) {
  const auto number = ParseInteger(node.Text());
  if (!number) node.Fail("must be a whole number");
  return *number;
}

}  // namespace

ClickHouse::ClickHouse(WarehouseSettings settings)
    : settings_(std::move(settings)), table_(SqlTableName(settings_.table)) {}

HttpReply ClickHouse::Send(const std::string& sql) const {
  HttpCall call{.method = "POST",
                .url = settings_.url + (ask_for_readonly_ ? "?readonly=1" : ""),
                .headers = {{"Content-Type", "text/plain; charset=utf-8"}},
                .body = sql + " FORMAT JSON"};
  if (!settings_.user.empty() || !settings_.password.empty()) {
    call.headers["X-ClickHouse-User"] = settings_.user.empty() ? "default" : settings_.user;
  }
  if (!settings_.password.empty()) call.headers["X-ClickHouse-Key"] = settings_.password;
  try {
    return SendHttp(call, settings_.network);
  } catch (const NetworkError& error) {
    // A server that fails after status 200 writes the error and breaks off, so that the rows are not taken for whole.
    if (FindServerError(error.partial_body).code != 0) FailOnReply(200, error.partial_body, Now());
    if (error.maybe_sent && error.timed_out) throw WarehouseLimitError(error.what());
    throw;
  }
}

void ClickHouse::Query(const std::string& sql, const std::function<void(const JsonNode&)>& read) {
  constexpr int kAlreadyReadonly = 164;
  HttpReply reply = Send(sql);
  if (!reply.Ok() && ask_for_readonly_ && FindServerError(reply.body).code == kAlreadyReadonly) {
    // An account that is read-only may change no setting, not even that one.
    ask_for_readonly_ = false;
    reply = Send(sql);
  }
  nlohmann::json document;
  try {
    if (reply.Ok()) document = ParseJsonWithNan(reply.body, "the warehouse's answer");
  } catch (const InputError&) {
    FailOnReply(reply.status, reply.body, Now());
  }
  const JsonNode answer(document, "the warehouse's answer");
  if (!answer.Has("data") || answer.Has("exception")) FailOnReply(reply.status, reply.body, Now());
  try {
    read(answer["data"]);
  } catch (const InputError& error) {
    throw WarehouseError(error.what());
  }
}

bool ClickHouse::CheckColumns() {
  if (has_pr_column_) return *has_pr_column_;
  std::set<std::string> columns;
  Query("DESCRIBE TABLE " + table_, [&](const JsonNode& rows) {
    rows.ForEachItem([&](const JsonNode& row) { columns.insert(row["name"].Text()); });
  });
  std::vector<std::string> missing = {"ts",       "run_id", "commit_sha", "branch", "backend",
                                      "scenario", "node",   "source",     "name",   "value"};
  std::erase_if(missing, [&](const std::string& name) { return columns.contains(name); });
  if (!missing.empty()) {
    throw WarehouseError(
        fmt::format("the warehouse's table {} has no column {}", settings_.table, fmt::join(missing, ", ")));
  }
  return has_pr_column_.emplace(columns.contains("pull_request_number"));
}

std::map<Day, int64_t> ClickHouse::CountDays(Day first) {
  std::map<Day, int64_t> counts;
  Query(CountDaysSql(table_, first), [&](const JsonNode& rows) {
    rows.ForEachItem([&](const JsonNode& row) { counts[WholeNumber(row["day"])] = WholeNumber(row["row_count"]); });
  });
  return counts;
}

std::map<Day, RunCounts> ClickHouse::CountRuns(DaySpan days) {
  std::map<Day, RunCounts> by_day;
  Query(CountRunsSql(table_, days), [&](const JsonNode& rows) {
    rows.ForEachItem([&](const JsonNode& row) {
      RunCounts& counts = by_day[WholeNumber(row["day"])];
      counts.total += WholeNumber(row["row_count"]);
      const int64_t used = WholeNumber(row["used_count"]);
      // Not trimmed, as it goes back to the server.
      if (used > 0) counts.used[row["run_id"].RawText()] += used;
    });
  });
  return by_day;
}

ReducedRuns ClickHouse::Reduce(DaySpan days, const std::set<std::string>& run_ids) {
  ReducedRuns runs;
  Query(ReduceRunsSql(table_, days, run_ids, CheckColumns()),
        [&](const JsonNode& rows) { runs = ReadReducedRuns(rows); });
  return runs;
}

}  // namespace nightjar
