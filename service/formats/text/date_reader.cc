#include "formats/text/date_reader.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "formats/text/bad_value.h"
#include "formats/text/fields.h"
#include "formats/text/number_reader.h"

namespace nightjar {
namespace {

constexpr int kDayFirst = 0;
constexpr int kMonthFirst = 1;
constexpr Convention::Words kOrderWords = {{"dmy", "mdy"}, "date-order", "the day or the month may come first"};

int DatePart(std::string_view digits) { return static_cast<int>(ParseInteger(digits).value_or(0)); }

int YearOf(std::string_view digits) {
  const int year = DatePart(digits);
  return digits.size() > 2 ? year : year + (year < 70 ? 2000 : 1900);
}

// 0 if `word` names no month.
int MonthOf(std::string_view word) {
  constexpr std::array<std::string_view, 12> kMonths = {"january",   "february", "march",    "april",
                                                        "may",       "june",     "july",     "august",
                                                        "september", "october",  "november", "december"};
  const auto* found = std::find_if(kMonths.begin(), kMonths.end(), [&](auto month) { return month.starts_with(word); });
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

// Such as 20260504 or 20260504030000.
std::optional<Time> CompactTime(std::string text) {
  if (text.size() < 8 || text.size() > 14 || text.size() % 2 != 0 || !text.starts_with("20") || !ParseInteger(text)) {
    return std::nullopt;
  }
  text.resize(14, '0');
  const auto part = [&](size_t at, size_t size) { return DatePart(text.substr(at, size)); };
  return MakeTime(part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 2), part(12, 2));
}

// A compact date, a spreadsheet's day count, or Unix time in s, ms, µs or ns.
std::optional<Time> NumericTime(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  // A spreadsheet's 1.78E+09 has lost the day.
  const auto number = text.find('e') == std::string::npos ? ParsePlainNumber(text) : std::nullopt;
  if (!number) return std::nullopt;
  if (const auto compact = CompactTime(text)) {
    if (text.size() != 10) return compact;
    throw BadValue(text, "is ambiguous: a date with its hour, or Unix time; write it like 2026-05-04T03:00:00Z");
  }
  constexpr double kSpreadsheetDaysTo1970 = 25569;
  const double from_days = std::round((*number - kSpreadsheetDaysTo1970) * kSecondsPerDay);
  for (const double seconds : {from_days, *number, *number / 1e3, *number / 1e6, *number / 1e9}) {
    // 1989 to 2046, so that 2605040300 is not taken for a Unix time.
    if (seconds >= 6e8 && seconds < 2.4e9) return static_cast<Time>(seconds);
  }
  return std::nullopt;
}

// Removes the time of day and its zone from `text`, and returns the seconds from midnight UTC. Empty if out of range.
std::optional<Time> TakeTimeOfDay(std::string& text) {
  static const RE2 pattern(R"((?:t|\bat |\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b\.?)?)"
                           R"( ?(?:z\b|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?\b(?: \(.*\)| [a-z]{3,5}\b)?)?)");
  std::string hour, minute, second, half, sign, zone_hour, zone_minute;
  if (!RE2::PartialMatch(text, pattern, &hour, &minute, &second, &half, &sign, &zone_hour, &zone_minute)) return 0;
  RE2::Replace(&text, pattern, " ");
  if (!half.empty() && DatePart(hour) > 12) return std::nullopt;
  const int hours = half.empty() ? DatePart(hour) : DatePart(hour) % 12 + (half == "p" ? 12 : 0);
  const auto local = MakeTime(1970, 1, 1, hours, DatePart(minute), DatePart(second));
  const auto zone = MakeTime(1970, 1, 1, DatePart(zone_hour), DatePart(zone_minute));
  if (!local || !zone) return std::nullopt;
  return sign == "-" ? *local + *zone : *local - *zone;
}

// A date whose order is plain: the year comes first, or the month has a name.
std::optional<Time> PlainDate(const std::string& text) {
  static const RE2 year_first(R"((\d{4})[-/. ]+(\d\d?)[-/. ]+(\d\d?)\.?)");
  static const RE2 year_name_day(R"((\d{4})[-/ ]([a-z]{3,})[-/ ](\d\d?))");
  static const RE2 day_name(R"((\d\d?)(?:st|nd|rd|th)?[-/. ]*([a-z]{3,})[-/., ]*(\d{4}|\d\d))");
  static const RE2 name_day(R"(([a-z]{3,})[-/. ]+(\d\d?)(?:st|nd|rd|th)?[-/, ]+(\d{4}|\d\d))");
  std::string year, month, day;
  if (RE2::FullMatch(text, year_first, &year, &month, &day)) {
    return MakeTime(YearOf(year), DatePart(month), DatePart(day));
  }
  if (RE2::FullMatch(text, year_name_day, &year, &month, &day) || RE2::FullMatch(text, day_name, &day, &month, &year) ||
      RE2::FullMatch(text, name_day, &month, &day, &year)) {
    return MakeTime(YearOf(year), MonthOf(month), DatePart(day));
  }
  return std::nullopt;
}

}  // namespace

// A date such as 01/02/2026. `cell` and `line` are for messages.
std::optional<Time> DateReader::YearLastDate(const std::string& text, std::string_view cell, size_t line) {
  static const RE2 pattern(R"((\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d))");
  std::string first, separator, second, year;
  if (!RE2::FullMatch(text, pattern, &first, &separator, &second, &year)) return std::nullopt;
  const std::array dates = {MakeTime(YearOf(year), DatePart(second), DatePart(first)),
                            MakeTime(YearOf(year), DatePart(first), DatePart(second))};
  const int way = order_.known().value_or(dates[kDayFirst] ? kDayFirst : kMonthFirst);
  if (!dates[way] && dates[1 - way]) {
    throw BadValue(cell, fmt::format("is not a date in the order {}", kOrderWords.hints[way]));
  }
  if (dates[way] && year.size() == 2 && !order_.known()) NoteShortYear({first, second, year}, cell, line);
  if (dates[way] && !dates[1 - way]) {
    order_.Show(way, cell, line);
  } else if (dates[way] != dates[1 - way]) {
    order_.Guess(way, /*safe=*/separator == ".", cell, line);  // Those who write dots put the day first.
  }
  return dates[way];
}

void DateReader::NoteShortYear(const std::array<std::string, 3>& parts, std::string_view cell, size_t line) {
  const auto& [first, second, last] = parts;
  const bool may_start_with_year = first.size() == 2 && MakeTime(YearOf(first), DatePart(second), DatePart(last));
  // Neighbouring rows are days apart, not exactly a year.
  const bool only_first_moved = first != last_parts_[0] && second == last_parts_[1] && last == last_parts_[2];
  year_is_last_ = year_is_last_ || !may_start_with_year || only_first_moved;
  if (!short_year_) short_year_ = {Quoted(cell), line};
  last_parts_ = parts;
}

std::optional<Time> DateReader::SpelledTime(std::string_view cell, size_t line) {
  static const RE2 odd_space(R"([\x{A0}\x{202F}])");
  static const RE2 compact(R"(^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d))");
  static const RE2 weekday(R"(^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)");
  static const RE2 as_git_writes(R"((\d\d:\d\d:\d\d) (\d{4}) )");
  std::string text = Lower(cell);
  if (const auto time = NumericTime(text)) return time;
  RE2::GlobalReplace(&text, odd_space, " ");
  RE2::Replace(&text, compact, R"(\1-\2-\3 \4:\5:\6)");
  RE2::Replace(&text, weekday, "");
  RE2::Replace(&text, as_git_writes, R"(\2 \1 )");
  const auto of_day = TakeTimeOfDay(text);
  text.erase(text.find_last_not_of(", ") + 1);
  text.erase(0, text.find_first_not_of(", "));
  auto date = PlainDate(text);
  if (!date) date = YearLastDate(text, cell, line);
  if (!date || !of_day) return std::nullopt;
  return *date + *of_day;
}

DateReader::DateReader(std::string_view hint) : order_(kOrderWords, hint) {}

std::optional<Time> DateReader::Read(std::string_view text, size_t line) {
  constexpr size_t kMaxDateBytes = 100;
  if (const auto time = ParseIsoTime(text)) return time;
  if (IsBlankField(text)) return std::nullopt;
  if (const auto time = text.size() <= kMaxDateBytes ? SpelledTime(text, line) : std::nullopt) return time;
  throw BadValue(text, "is not a date or time; write it like 2026-05-04T03:00:00Z or 2026-05-04 05:00+02:00");
}

bool DateReader::Settle(const std::string& name) {
  if (short_year_ && !year_is_last_) {
    throw InputError(
        fmt::format("{}:{}: {} is ambiguous: the year may come first. Write it with four digits, or give "
                    "--date-order dmy or --date-order mdy (in a request, date_order=)",
                    name, short_year_->second, short_year_->first));
  }
  return order_.Settle(name);
}

bool MayBeRecentTime(std::string_view number) {
  constexpr Time k2010 = 1'262'304'000;
  return CompactTime(std::string(number)) || NumericTime(std::string(number)).value_or(0) >= k2010;
}

std::optional<Time> ReadLoneTime(std::string_view text) {
  DateReader dates("");
  const auto time = dates.Read(text, 0);
  if (dates.InDoubt()) throw BadValue(text, "is ambiguous: write it like 2026-05-04T03:00:00Z");
  return time;
}

}  // namespace nightjar
