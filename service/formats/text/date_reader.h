#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/time.h"
#include "formats/text/convention.h"

namespace nightjar {

// Reads the dates and times of one file, in the spellings that docs/formats.md lists. No zone means UTC.
class DateReader {
 public:
  // `hint` is TableHints::date_order.
  explicit DateReader(std::string_view hint);

  // Empty for a blank. Throws BadValue for what is no date.
  std::optional<Time> Read(std::string_view text, size_t line);

  // See Convention::Settle.
  bool Settle(const std::string& name);

  bool InDoubt() const { return order_.InDoubt() || (short_year_ && !year_is_last_); }

 private:
  std::optional<Time> SpelledTime(std::string_view cell, size_t line);
  std::optional<Time> YearLastDate(const std::string& text, std::string_view cell, size_t line);
  // 26/05/04 may start with its year, unless the file shows otherwise.
  void NoteShortYear(const std::array<std::string, 3>& parts, std::string_view cell, size_t line);

  Convention order_;
  std::optional<std::pair<std::string, size_t>> short_year_;  // The first date that has one, and its line.
  std::array<std::string, 3> last_parts_;
  bool year_is_last_ = false;
};

// True if a bare number could be a time since 2010, in any of the spellings.
bool MayBeRecentTime(std::string_view number);

// A time that has no table around it to settle a doubt. Throws BadValue.
std::optional<Time> ReadLoneTime(std::string_view text);

}  // namespace nightjar
