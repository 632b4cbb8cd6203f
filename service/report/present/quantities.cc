#include "report/present/quantities.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "analysis/judge/bands.h"
#include "base/markdown.h"

namespace nightjar {
namespace {

struct Scale {
  std::string_view unit;
  double size;
};

constexpr std::array<Scale, 4> kTimeScales = {{{"s", 1e9}, {"ms", 1e6}, {"µs", 1e3}, {"ns", 1}}};
constexpr std::array<Scale, 4> kByteScales = {{{"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}, {"B", 1}}};
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

// Three significant digits at least, and whole numbers in full.
std::string Digits(double value) {
  const double size = std::abs(value);
  if (size >= 1e15 || (size != 0 && size < 1e-4)) return fmt::format("{:.2e}", value);
  const int decimals =
      size == std::floor(size) || size >= 99.95 ? 0 : 2 - static_cast<int>(std::floor(std::log10(size)));
  std::string text = fmt::format("{:.{}f}", value + 0.0, decimals);
  for (auto at = std::ssize(text) - 3; decimals == 0 && at > (value < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string SafeUnit(std::string_view unit) {
  const auto plain = [](unsigned char c) { return std::isalpha(c) || c == '/' || c == '%' || c == ' '; };
  const std::string_view rest = unit.starts_with("µ") ? unit.substr(2) : unit;
  return unit.size() <= 20 && std::all_of(rest.begin(), rest.end(), plain) ? std::string(unit) : CodeCell(unit, 30);
}

int UsualDecimals(bool in_points) { return in_points ? 2 : 1; }

std::string Signed(double delta, int decimals, std::string_view unit) {
  if (delta == 0) return fmt::format("0{}{}", kNoBreakSpace, unit);
  if (std::abs(delta) >= 1000) return fmt::format("{}{}{}{}", delta > 0 ? "+" : "", Digits(delta), kNoBreakSpace, unit);
  if (std::abs(delta) < 0.5 * std::pow(10, -decimals)) return fmt::format("{:+.1g}{}{}", delta, kNoBreakSpace, unit);
  return fmt::format("{:+.{}f}{}{}", delta, decimals, kNoBreakSpace, unit);
}

}  // namespace

ScaledUnit ScaleFor(double value, std::string_view unit) {
  const std::string_view base = unit.substr(0, unit.find('/'));
  for (const auto* scales : {&kTimeScales, &kByteScales}) {
    const auto* given = std::find_if(scales->begin(), scales->end(), [&](const Scale& s) { return s.unit == base; });
    if (given == scales->end() || value == 0) continue;
    const double size = value * given->size;
    const auto* best =
        std::find_if(scales->begin(), scales->end() - 1, [&](const Scale& s) { return std::abs(size) >= s.size; });
    return {std::string(best->unit).append(unit.substr(base.size())), given->size, best->size};
  }
  return {std::string(unit)};
}

std::string FormatValue(std::optional<double> value, std::string_view unit) {
  if (!value) return "–";
  if (unit.empty()) return Digits(*value);
  const ScaledUnit scaled = ScaleFor(*value, unit);
  return fmt::format("{}{}{}", Digits(scaled.Of(*value)), kNoBreakSpace, SafeUnit(scaled.unit));
}

std::string FormatPercent(double percent) { return Signed(Rounded(percent), 1, "%"); }

std::optional<int> DecimalsOffBandEdge(const Row& row, const SeriesInfo& series) {
  constexpr int kMostDecimals = 6;
  if (!row.compared || !series.band) return std::nullopt;
  const Band& band = *series.band;
  const std::optional<double> delta = band.in_points ? row.delta_abs : row.delta_pct;
  if (!delta) return std::nullopt;
  const double size = std::abs(Rounded(*delta));
  int decimals = UsualDecimals(band.in_points);
  const auto looks_like = [&](double edge) {
    return size != edge && std::abs(size - edge) <= 0.5 * std::pow(10, -decimals);
  };
  while (decimals < kMostDecimals && (looks_like(band.clean) || looks_like(band.watch))) ++decimals;
  return decimals > UsualDecimals(band.in_points) ? std::optional(decimals) : std::nullopt;
}

std::string FormatChange(const Row& row, const SeriesInfo& series) {
  if (!row.compared) return "–";
  const bool in_points = series.band && series.band->in_points;
  if (!in_points && !row.delta_pct) return *row.delta_abs == 0 ? FormatPercent(0) : "from zero";
  const int decimals = DecimalsOffBandEdge(row, series).value_or(UsualDecimals(in_points));
  return Signed(Rounded(in_points ? *row.delta_abs : *row.delta_pct), decimals, in_points ? "points" : "%");
}

}  // namespace nightjar
