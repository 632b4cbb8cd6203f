#include "report/present/trend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/present/quantities.h"

namespace nightjar {
namespace {

// Of a long stretch after the step, so many points are drawn at each end.
constexpr size_t kPointsAtEachEnd = 2;

bool IsDrawn(const Trend& trend, size_t index) {
  const size_t size = trend.points.size();
  const bool fits = size - trend.step <= 2 * kPointsAtEachEnd + 1;
  return fits || index < trend.step + kPointsAtEachEnd || index + kPointsAtEachEnd >= size;
}

std::pair<double, double> DrawnExtremes(const Trend& trend) {
  double least = trend.points.front().value;
  double greatest = least;
  for (size_t i = 0; i < trend.points.size(); ++i) {
    if (!IsDrawn(trend, i)) continue;
    least = std::min(least, trend.points[i].value);
    greatest = std::max(greatest, trend.points[i].value);
  }
  return {least, greatest};
}

}  // namespace

std::optional<Trend> TrendOf(const Snapshot& snapshot, const Row& row, std::optional<Place> through, size_t before) {
  if (!row.compared || !row.pre_place || !row.post_place) return std::nullopt;
  const Column& column = snapshot.timeline()[row.series];
  const size_t post = column.From(*row.post_place);
  if (post == column.size()) return std::nullopt;
  const size_t first = post - std::min(post, before);
  const size_t end = through ? std::max(column.From(*through + 1), post + 1) : std::min(post + 2, column.size());
  Trend trend{.step = post - first};
  trend.points.reserve(end - first);
  for (size_t i = first; i < end; ++i) trend.points.push_back(column.PointAt(i));
  return trend;
}

std::string Sparkline(const Trend& trend) {
  constexpr std::array kBlocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto [least, greatest] = DrawnExtremes(trend);
  // Halved, as the difference of two finite values may not be finite.
  const double span = greatest / 2 - least / 2;
  std::string line;
  for (size_t i = 0; i < trend.points.size(); ++i) {
    if (i == trend.step) line += "│";
    if (IsDrawn(trend, i)) {
      const double height = span == 0 ? 0.5 : (trend.points[i].value / 2 - least / 2) / span;
      line += kBlocks.at(std::lround(height * (kBlocks.size() - 1)));
    } else if (IsDrawn(trend, i - 1)) {
      line += "…";
    }
  }
  return line;
}

std::string SparklineRange(const Trend& trend, std::string_view unit) {
  constexpr std::string_view kBeforeUnit = "\u00A0";
  const auto [least, greatest] = DrawnExtremes(trend);
  std::string from = FormatValue(least, unit);
  const std::string to = FormatValue(greatest, unit);
  // A unit that both ends share is said once.
  const size_t at = from.find(kBeforeUnit);
  if (at != std::string::npos && to.ends_with(from.substr(at))) from.resize(at);
  return fmt::format("{} to {}", from, to);
}

}  // namespace nightjar
