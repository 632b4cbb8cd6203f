#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/text/convention.h"

namespace nightjar {

// Reads the numbers of one file, with either decimal mark and with thousands separators.
class NumberReader {
 public:
  // What to assume of a doubtful number when nothing else in the file shows the decimal mark.
  enum class Habit {
    kNone,
    kPoint,           // 1.234 is a fraction.
    kPointAndGroups,  // And 1,234 is a whole number.
  };

  // `hint` is TableHints::decimal.
  NumberReader(std::string_view hint, Habit habit);

  // NaN for a blank, null, NaN or infinite value. Throws BadValue for what is no number.
  // It runs for every cell, and returning an optional would cost as much as the parsing.
  double Read(std::string_view text, size_t line);

  // See Convention::Settle.
  bool Settle(const std::string& name) { return mark_.Settle(name); }

  bool InDoubt() const { return mark_.InDoubt(); }

 private:
  double ReadLocalised(std::string_view text, size_t line);

  Convention mark_;
  Habit habit_;
};

// The digits of a whole number, which may be grouped as in "1,234,567", "1 234" or "12,34,567". Else nothing.
std::optional<std::string> WithoutGrouping(std::string_view text);

// Empty unless all of `text` is a number as C writes it. May be NaN or infinite.
std::optional<double> ParsePlainNumber(std::string_view text);

}  // namespace nightjar
