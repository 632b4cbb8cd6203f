#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "warehouse/errors.h"
#include "warehouse/reduced_runs.h"
#include "warehouse/settings.h"
#include "warehouse/sql.h"

namespace nightjar {

struct RunCounts {
  std::map<std::string, int64_t> used;  // By run id; runs with no such row are left out.
  int64_t total = 0;                    // Every row of the day.
};

// Reads one table over ClickHouse's HTTP interface, and never writes. Throws NetworkError or WarehouseError.
// One thread at a time.
class ClickHouse {
 public:
  explicit ClickHouse(WarehouseSettings settings);

  const WarehouseSettings& settings() const { return settings_; }

  // Throws, naming them, if columns are missing. Returns whether the table has pull_request_number. Asks only once.
  bool CheckColumns();
  // The rows of each day that has any.
  std::map<Day, int64_t> CountDays(Day first);
  std::map<Day, RunCounts> CountRuns(DaySpan days);
  ReducedRuns Reduce(DaySpan days, const std::set<std::string>& run_ids);

 private:
  HttpReply Send(const std::string& sql) const;
  void Query(const std::string& sql, const std::function<void(const JsonNode& rows)>& read);

  WarehouseSettings settings_;
  std::string table_;
  bool ask_for_readonly_ = true;
  std::optional<bool> has_pr_column_;
};

}  // namespace nightjar
