#include "warehouse/import.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>
#include <vector>

#include "base/crypto.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr Day kDaysPerSlice = 7;
// Keeper has about 250 in a week.
constexpr int kRunsPerSlice = 1000;
// ClickHouse refuses a statement of over 256 KB.
constexpr size_t kIdBytesPerSlice = 200'000;

Day FirstDay(const WarehouseSettings& settings) { return settings.since.value_or(0) / kSecondsPerDay; }

// ClickHouse's JSON shows bytes that are not UTF-8 as U+FFFD, so such an id could not be asked for again.
bool IsUsableRunId(const std::string& id) {
  constexpr size_t kMaxIdBytes = 1000;
  return !id.empty() && id.size() <= kMaxIdBytes && Trim(id) == id && id.find("\uFFFD") == std::string::npos;
}

}  // namespace

std::string WarehouseCursor::Text() const {
  nlohmann::json json = {{"origin", origin}, {"backlog", backlog}, {"seen", nlohmann::json::array()}};
  if (watched) json["watched"] = *watched;
  for (const auto& [day, counts] : seen) {
    json["seen"].push_back({{"day", day}, {"rows", counts.rows}, {"runs", counts.runs}});
  }
  return json.dump();
}

WarehouseCursor WarehouseCursor::Resume(const std::string& text, const WarehouseSettings& settings) {
  const std::string origin =
      Sha256(fmt::format("{}\n{}\n{}", settings.url, settings.table, FirstDay(settings))).substr(0, 16);
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("origin") != origin) return {origin};
    WarehouseCursor cursor{origin, json.at("watched").get<Day>(), json.at("backlog").get<std::set<Day>>()};
    for (const nlohmann::json& day : json.at("seen")) {
      cursor.seen[day.at("day").get<Day>()] = {day.at("rows").get<int64_t>(),
                                               day.at("runs").get<std::map<std::string, int64_t>>()};
    }
    return cursor;
  } catch (const nlohmann::json::exception&) {
    return {origin};
  }
}

WarehousePoll::WarehousePoll(const WarehouseSettings& settings, const std::string& cursor, Time now)
    : server_(settings),
      cursor_(WarehouseCursor::Resume(cursor, settings)),
      now_(now),
      days_per_slice_(kDaysPerSlice),
      runs_per_slice_(kRunsPerSlice) {}

void WarehousePoll::ListChangedDays() {
  const Day first = FirstDay(server_.settings());
  const Day recent = std::max(first, now_ / kSecondsPerDay - server_.settings().lookback_days);
  if (!cursor_.watched) server_.CheckColumns();
  // After an outage this reaches back to where the last poll was looking.
  for (const auto& [day, rows] : server_.CountDays(std::min(cursor_.watched.value_or(first), recent))) {
    const auto seen = cursor_.seen.find(day);
    if (seen == cursor_.seen.end() || seen->second.rows != rows) cursor_.backlog.insert(day);
  }
  cursor_.watched = recent;
  listed_ = true;
}

void WarehousePoll::CountNextDays() {
  const Day first = *cursor_.backlog.begin();
  while (counts_.empty()) {
    const auto end = cursor_.backlog.lower_bound(first + days_per_slice_.Get());
    const DaySpan days{first, *std::prev(end)};
    try {
      std::map<Day, RunCounts> found = server_.CountRuns(days);
      for (auto day = cursor_.backlog.begin(); day != end; ++day) counts_[*day] = std::move(found[*day]);
      days_per_slice_.Passed();
    } catch (const WarehouseLimitError&) {
      if (days.first == days.last) throw;
      days_per_slice_.Refused(days.last - days.first + 1);
    }
  }
}

bool WarehousePoll::IsUnread(Day day, const std::string& id, int64_t rows) const {
  const auto seen = cursor_.seen.find(day);
  if (seen == cursor_.seen.end()) return true;
  const auto run = seen->second.runs.find(id);
  return run == seen->second.runs.end() || run->second != rows;
}

std::set<std::string> WarehousePoll::ChooseRuns() const {
  std::set<std::string> ids;
  size_t bytes = 0;
  for (const auto& [day, counts] : counts_) {
    for (const auto& [id, rows] : counts.used) {
      if (std::ssize(ids) == runs_per_slice_.Get() || bytes > kIdBytesPerSlice) return ids;
      if (IsUnread(day, id, rows) && ids.insert(id).second && IsUsableRunId(id)) bytes += SqlString(id).size() + 2;
    }
  }
  return ids;
}

ReducedRuns WarehousePoll::ReduceRuns(const std::set<std::string>& ids) {
  std::set<std::string> usable;
  std::vector<std::string> warnings;
  int64_t expected = 0;
  for (const auto& [day, counts] : counts_) {
    for (const auto& [id, rows] : counts.used) {
      if (!ids.contains(id)) continue;
      if (IsUsableRunId(id)) {
        usable.insert(id);
        expected += rows;
      } else {
        warnings.push_back(fmt::format("rows of {} are left out: {} is no usable run_id",
                                       FormatDate(day * kSecondsPerDay), Quoted(id)));
      }
    }
  }
  const DaySpan days{counts_.begin()->first, counts_.rbegin()->first};
  ReducedRuns runs = usable.empty() ? ReducedRuns{} : server_.Reduce(days, usable);
  if (runs.row_count < expected) {
    throw WarehouseLimitError(fmt::format(
        "the warehouse counted {} rows for runs from {} on, then reduced {}: a replica lags, or a limit cut the answer",
        expected, FormatDate(days.first * kSecondsPerDay), runs.row_count));
  }
  runs.warnings = std::move(warnings);
  return runs;
}

void WarehousePoll::MarkRead(const std::set<std::string>& ids) {
  for (const auto& [day, counts] : counts_) {
    WarehouseCursor::SeenDay& seen = cursor_.seen[day];
    bool whole = true;
    for (const auto& [id, rows] : counts.used) {
      if (ids.contains(id)) seen.runs[id] = rows;
      whole = whole && !IsUnread(day, id, rows);
    }
    if (!whole) continue;
    seen.rows = counts.total;
    cursor_.backlog.erase(day);
  }
  std::erase_if(counts_, [&](const auto& counts) { return !cursor_.backlog.contains(counts.first); });
}

ReducedRuns WarehousePoll::ReadSlice() {
  CountNextDays();
  while (true) {
    const std::set<std::string> ids = ChooseRuns();
    try {
      ReducedRuns runs = ReduceRuns(ids);
      MarkRead(ids);
      runs_per_slice_.Passed();
      return runs;
    } catch (const WarehouseLimitError&) {
      if (ids.size() <= 1) throw;
      runs_per_slice_.Refused(std::ssize(ids));
    }
  }
}

std::optional<ReducedRuns> WarehousePoll::Next() {
  // A backlog comes first, so that a long import does not count the table again at each start.
  if (!HasBacklog() && !listed_) ListChangedDays();
  std::optional<ReducedRuns> runs = HasBacklog() ? std::optional(ReadSlice()) : std::nullopt;
  std::erase_if(cursor_.seen, [&](const auto& seen) {
    return seen.first < cursor_.watched && !cursor_.backlog.contains(seen.first);
  });
  return runs;
}

Results ReadWarehouse(const WarehouseSettings& settings, const std::function<void(const std::string&)>& waiting) {
  ReducedRuns all;
  WarehousePoll poll(settings, "", Now());
  const auto next_slice = [&] {
    while (true) {
      try {
        return poll.Next();
      } catch (const WarehouseQuotaError& error) {
        waiting(error.what());
        std::this_thread::sleep_for(error.wait);
      }
    }
  };
  while (auto slice = next_slice()) {
    for (auto& [id, parts] : slice->by_id) all.by_id[id] = std::move(parts);
    all.warnings.insert(all.warnings.end(), slice->warnings.begin(), slice->warnings.end());
  }
  return ToResults(all);
}

}  // namespace nightjar
