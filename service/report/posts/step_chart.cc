#include "report/posts/step_chart.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/quantities.h"
#include "report/present/trend.h"

namespace nightjar {
namespace {

constexpr size_t kChartPointsBefore = 7;
// Of a longer stretch after the step, half of these are taken from each end.
constexpr size_t kChartPointsAfter = 6;
constexpr size_t kChartTextBytes = 60;

// Mermaid has no way to escape, and reads directives, entities and HTML even within quotes.
std::string ChartText(std::string_view text) {
  constexpr std::string_view kHarmless = " -_./[](),:+=@";
  constexpr unsigned char kFirstBeyondAscii = 0x80;
  std::string safe;
  for (const char c : Shorten(OneLine(text), kChartTextBytes)) {
    const auto byte = static_cast<unsigned char>(c);
    const bool harmless = byte >= kFirstBeyondAscii || std::isalnum(byte) || kHarmless.find(c) != std::string::npos;
    safe += harmless ? std::string(1, c) : c == '%' ? "％" : "_";
  }
  return fmt::format("\"{}\"", safe);
}

// Returns how many it left out.
size_t ThinOut(Trend& trend) {
  const size_t after = trend.points.size() - trend.step;
  if (after <= kChartPointsAfter) return 0;
  const auto first = trend.points.begin() + static_cast<std::ptrdiff_t>(trend.step + kChartPointsAfter / 2);
  trend.points.erase(first, trend.points.end() - kChartPointsAfter / 2);
  return after - kChartPointsAfter;
}

// Months and days where those tell the nightlies apart, as Mermaid draws equal labels in one place. Else numbers.
std::vector<std::string> AxisLabels(const Snapshot& snapshot, const Trend& trend) {
  constexpr size_t kYearBytes = 5;
  std::vector<std::string> labels;
  labels.reserve(trend.points.size());
  for (const Point& point : trend.points) {
    labels.push_back(FormatDate(snapshot.timeline().Find(point.place)->time).substr(kYearBytes));
  }
  if (std::set(labels.begin(), labels.end()).size() == labels.size()) return labels;
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = std::to_string(i + 1);
  return labels;
}

// Empty for values that cannot be written without an exponent, which Mermaid does not read.
std::string ChartSource(const SeriesInfo& series, const Trend& trend, const std::vector<std::string>& labels) {
  constexpr double kLargest = 1e15, kSmallest = 1e-9, kMarginShare = 0.15;
  constexpr int kDigits = 3;
  const auto [lowest, highest] = std::ranges::minmax(trend.points, {}, &Point::value);
  const double size = std::max(std::abs(lowest.value), std::abs(highest.value));
  const ScaledUnit scaled = ScaleFor(size, series.Unit());
  const double least = scaled.Of(lowest.value), greatest = scaled.Of(highest.value);
  if (scaled.Of(size) > kLargest || greatest - least < kSmallest) return "";
  const int decimals = std::max(0, kDigits - 1 - static_cast<int>(std::floor(std::log10(greatest - least))));
  const auto number = [&](double value) { return fmt::format("{:.{}f}", value, decimals); };
  std::vector<std::string> values;
  values.reserve(trend.points.size());
  for (const Point& point : trend.points) values.push_back(number(scaled.Of(point.value)));
  const double margin = kMarginShare * (greatest - least);
  const double bottom = least < 0 ? least - margin : std::max(0.0, least - margin);
  return fmt::format("xychart-beta\n  title {}\n  x-axis \"Nightly\" [\"{}\"]\n  y-axis {} {} --> {}\n  line [{}]",
                     ChartText(SeriesLabel(series)), fmt::join(labels, "\", \""),
                     ChartText(scaled.unit.empty() ? series.metric : scaled.unit), number(bottom),
                     number(greatest + margin), fmt::join(values, ", "));
}

}  // namespace

void SetStepChart(const Presenter& show, const Row& row, Place through, View& view) {
  std::optional<Trend> trend = TrendOf(show.snapshot, row, through, kChartPointsBefore);
  if (!trend) return;
  const size_t left_out = ThinOut(*trend);
  const SeriesInfo& series = show.snapshot.catalog()[row.series];
  const std::vector<std::string> labels = AxisLabels(show.snapshot, *trend);
  std::vector<View> points(trend->points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const Point& point = trend->points[i];
    points[i].Set("label", labels[i]).Set("nightly", show.NightlyLink(point.place));
    points[i].Set("value", FormatValue(point.value, series.Unit())).Flag("is_step", i == trend->step);
  }
  view.Set("chart", ChartSource(series, *trend, labels)).List("chart_points", std::move(points));
  view.Set("chart_left_out", left_out == 0 ? "" : Counted(left_out, "nightly", "nightlies"));
  view.Set("chart_resumes_at", left_out == 0 ? "" : labels[trend->step + kChartPointsAfter / 2]);
}

}  // namespace nightjar
