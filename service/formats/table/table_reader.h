#pragma once

// formats/table: tab- and comma-separated files. TableReader splits a file into cells as spreadsheets save them, and
// results_table.h gives the columns of a long or wide table their meaning.

#include <deque>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/bad_value.h"
#include "formats/text/number_reader.h"

namespace nightjar {

// Streams the rows of a table whose cells are separated by tabs, commas or semicolons. Cells come trimmed.
// Every error is an InputError that names the file and the line.
class TableReader {
 public:
  // The names that a column may have, best first: in lower case, with only letters and digits.
  using Names = std::initializer_list<std::string_view>;
  using Column = std::optional<size_t>;

  // The header is the first line that has at least two of `columns`; what stands above it is a title.
  // Empty if there is none. `text` must outlive the reader.
  static std::optional<TableReader> Open(std::string_view text, const std::string& name,
                                         std::initializer_list<Names> columns);

  const std::vector<std::string>& header() const { return header_; }

  // Semicolons are what a spreadsheet writes where the comma marks decimals.
  NumberReader::Habit NumberHabit() const {
    return separator_ == ';' ? NumberReader::Habit::kNone : NumberReader::Habit::kPoint;
  }

  bool Has(Names names) const;

  // Refuses a header that has the name twice.
  Column Find(Names names) const;

  // Moves to the next row, past empty rows, comments and repeats of the header. A row needs `least_cells` cells.
  bool Next(size_t least_cells);

  size_t line() const { return line_; }

  // Valid until the next row. Empty if the table lacks the column.
  std::string_view Cell(Column column) const { return column && *column < cells_.size() ? cells_[*column] : ""; }

  // Applies `read` to a cell, and adds the place to a BadValue.
  template <typename Function>
  auto Read(Column column, Function read) const {
    try {
      return read(Cell(column));
    } catch (const BadValue& error) {
      Fail(error.what(), column);
    }
  }

  // NaN for a blank, or if the table lacks the column.
  double Number(Column column, NumberReader& numbers) const {
    return Read(column, [&](std::string_view cell) { return numbers.Read(cell, line_); });
  }

  [[noreturn]] void Fail(std::string_view cause, Column column = std::nullopt) const;

 private:
  TableReader(std::string_view text, std::string name, char separator, size_t line);

  // Each returns what is wrong with the row, or nothing.
  std::string_view SplitRow();
  std::string_view SplitRowWithQuotes();

  std::string_view Unescaped(std::string_view quoted);
  bool IsFiller() const;

  // The row has more cells than the header, and the last are blank. Refuses it if a number's comma may be the cause.
  void RefuseSplitNumber();
  // How many blank cells past the header's every row has, from this one on.
  size_t UsualSurplus() const;

  std::string_view rest_;
  std::string name_;
  char separator_;
  size_t line_;
  size_t next_line_;
  std::optional<size_t> usual_surplus_;
  std::vector<std::string> header_;
  std::vector<std::string> keys_;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

// A header as TableReader::Names spells it: "Merged At" is "mergedat".
std::string ColumnKey(std::string_view header);

}  // namespace nightjar
