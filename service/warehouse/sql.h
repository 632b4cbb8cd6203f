#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "warehouse/metrics.h"

// The statements that Nightjar sends to ClickHouse. Servers from 18.16 on accept them, which rules out query
// parameters, window functions and named subqueries. Each `table` comes from SqlTableName.
namespace nightjar {

// Days since 1970, UTC.
using Day = int64_t;

// Both ends count.
struct DaySpan {
  Day first = 0, last = 0;
};

// "table" or "database.table", quoted. Throws InputError unless each part is letters, digits, _ and -.
std::string SqlTableName(const std::string& name);

// A string literal of printable ASCII, whatever the bytes.
std::string SqlString(std::string_view text);

// Gives `day` and `row_count`. Reads the column ts alone.
std::string CountDaysSql(const std::string& table, Day first);

// Gives `day`, `run_id`, `row_count` and `used_count`, the rows that some metric is made from.
std::string CountRunsSql(const std::string& table, DaySpan days);

// Gives a row for each run, source and name, with `used_count`, `last_time`, `pr` and every statistic.
// It reads the day before and the day after too, for runs that cross midnight.
std::string ReduceRunsSql(const std::string& table, DaySpan days, const std::set<std::string>& run_ids,
                          bool has_pr_column);

std::string_view ColumnOf(Statistic statistic);

}  // namespace nightjar
