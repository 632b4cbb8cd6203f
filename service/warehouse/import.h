#pragma once

// warehouse: reads Keeper's stress results from ClickHouse. The server reduces each run's raw rows to its metrics, and
// an import asks for a slice of days at a time, so that it stays within the server's quota.

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "warehouse/clickhouse.h"
#include "warehouse/slice_size.h"

namespace nightjar {

// What has been read of a table. Rows are only ever added, so a count that is the same means the same rows.
struct WarehouseCursor {
  struct SeenDay {
    int64_t rows = 0;                     // Zero until the day has been read to its end.
    std::map<std::string, int64_t> runs;  // As RunCounts::used.
  };

  std::string origin;          // A digest of the settings that it holds for.
  std::optional<Day> watched;  // The first day that may still get rows. Empty before the first poll.
  std::set<Day> backlog;
  std::map<Day, SeenDay> seen;

  std::string Text() const;
  // A new cursor if `text` is empty, damaged or for other settings: reading a run again does no harm.
  static WarehouseCursor Resume(const std::string& text, const WarehouseSettings& settings);
};

// One poll, in slices, oldest day first. A poll that is cut short goes on from the last cursor that was saved.
// A slice is a week, so that a year takes 53 statements of each shape: the public server allows 100 an hour.
class WarehousePoll {
 public:
  WarehousePoll(const WarehouseSettings& settings, const std::string& cursor, Time now);

  // Runs that are new or have grown, each reduced from all its rows; it supersedes what was given for that id before.
  // Empty when the poll is done. After an exception, calling it again goes on from the same place.
  std::optional<ReducedRuns> Next();

  // Save it together with the runs of the last slice.
  std::string Cursor() const { return cursor_.Text(); }
  // True while days are known to have rows that have not been read.
  bool HasBacklog() const { return !cursor_.backlog.empty(); }

 private:
  void ListChangedDays();
  // Fills `counts_`, unless it still has days.
  void CountNextDays();
  bool IsUnread(Day day, const std::string& id, int64_t rows) const;
  // The runs of `counts_` that are new or have grown: the oldest, as many as fit a slice.
  std::set<std::string> ChooseRuns() const;
  ReducedRuns ReduceRuns(const std::set<std::string>& ids);
  void MarkRead(const std::set<std::string>& ids);
  ReducedRuns ReadSlice();

  ClickHouse server_;
  WarehouseCursor cursor_;
  Time now_;
  bool listed_ = false;
  SliceSize days_per_slice_, runs_per_slice_;
  std::map<Day, RunCounts> counts_;  // Of the backlog's first days.
};

// Everything from `settings.since` on. When the quota is used up, it tells `waiting` and waits.
Results ReadWarehouse(const WarehouseSettings& settings, const std::function<void(const std::string&)>& waiting);

}  // namespace nightjar
