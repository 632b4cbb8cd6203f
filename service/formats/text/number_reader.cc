#include "formats/text/number_reader.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "formats/text/bad_value.h"
#include "formats/text/fields.h"

namespace nightjar {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
constexpr int kPoint = 0;
constexpr int kComma = 1;
constexpr std::string_view kDigits = "0123456789";
constexpr Convention::Words kDecimalWords = {
    {"point", "comma"}, "decimal", "its separator may mark thousands or decimals"};

// `text` without a sign, read with this decimal mark.
std::optional<double> ParseWithMark(std::string_view text, char mark) {
  const std::string_view exponent = text.substr(std::min(text.find_first_of("eE"), text.size()));
  text.remove_suffix(exponent.size());
  const size_t at = std::min(text.find(mark), text.size());
  auto plain = at == 0 ? std::optional<std::string>("") : WithoutGrouping(text.substr(0, at));
  if (!plain) return std::nullopt;
  if (at < text.size()) plain->append(".").append(text.substr(at + 1));
  return ParsePlainNumber(plain->append(exponent));
}

}  // namespace

std::optional<double> ParsePlainNumber(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::string> WithoutGrouping(std::string_view text) {
  const auto take_digits = [&] {
    const std::string_view taken = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(taken.size());
    return taken;
  };
  std::string digits(take_digits());
  if (digits.empty()) return std::nullopt;
  if (text.empty()) return digits;
  if (digits.size() > 3 || digits.front() == '0') return std::nullopt;
  for (const std::string_view separator : {",", ".", " ", "'", "_", "’", "\u00A0", "\u202F", "\u2009"}) {
    if (!text.starts_with(separator)) continue;
    while (text.starts_with(separator)) {
      text.remove_prefix(separator.size());
      const std::string_view group = take_digits();
      const bool indian = group.size() == 2 && separator == "," && !text.empty();
      if (group.size() != 3 && !indian) return std::nullopt;
      digits += group;
    }
    break;
  }
  return text.empty() ? std::optional(digits) : std::nullopt;
}

NumberReader::NumberReader(std::string_view hint, Habit habit) : mark_(kDecimalWords, hint), habit_(habit) {}

double NumberReader::Read(std::string_view text, size_t line) {
  if (text.empty()) return kAbsent;
  const double value = ParsePlainNumber(text).value_or(kAbsent);
  if (std::isfinite(value)) {
    const bool point_settled = mark_.known() ? mark_.known() == kPoint : mark_.IsShown(kPoint);
    if (point_settled || text.find('.') == std::string_view::npos) return value;
  }
  return ReadLocalised(text, line);
}

double NumberReader::ReadLocalised(std::string_view text, size_t line) {
  std::string_view magnitude = text;
  double sign = 1;
  for (const std::string_view prefix : {"+", "-", "−"}) {
    if (!text.starts_with(prefix)) continue;
    magnitude.remove_prefix(prefix.size());
    sign = prefix == "+" ? 1 : -1;
  }
  if (IsBlankField(text) || magnitude == "∞" || !std::isfinite(ParsePlainNumber(magnitude).value_or(0))) return kAbsent;
  const std::array values = {ParseWithMark(magnitude, '.'), ParseWithMark(magnitude, ',')};
  if (!values[kPoint] && !values[kComma]) throw BadValue(text, "is not a number");
  const int way = mark_.known().value_or(values[kPoint] ? kPoint : kComma);
  const std::optional<double> value = values[way];
  if (!value) throw BadValue(text, fmt::format("is not a number with a decimal {}", kDecimalWords.hints[way]));
  if (!values[1 - way]) {
    mark_.Show(way, text, line);
  } else if (values[1 - way] != value) {
    const bool has_comma = text.find(',') != std::string_view::npos;
    mark_.Guess(way, habit_ >= (has_comma ? Habit::kPointAndGroups : Habit::kPoint), text, line);
  }
  return sign * *value;
}

}  // namespace nightjar
