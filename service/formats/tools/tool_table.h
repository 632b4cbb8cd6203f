#pragma once

#include "formats/table/table_reader.h"
#include "formats/text/number_reader.h"
#include "formats/text/results_builder.h"
#include "formats/tools/tool_log.h"

namespace nightjar {

// Calls `read_rows(table, numbers, builder)` on a copy of a tool's table, and once more if it guessed the decimal mark
// wrongly. Adds the line to a BadValue.
template <typename ReadRows>
void ReadToolTable(const TableReader& table, ResultsBuilder& builder, ReadRows read_rows) {
  ReadWithNumbers(builder, table.NumberHabit(), [&](NumberReader& numbers) {
    TableReader rows = table;
    try {
      read_rows(rows, numbers, builder);
    } catch (const BadValue& error) {
      rows.Fail(error.what());
    }
  });
}

}  // namespace nightjar
