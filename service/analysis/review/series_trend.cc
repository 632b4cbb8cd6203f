#include "analysis/review/series_trend.h"

#include <algorithm>
#include <functional>

#include "analysis/judge/bands.h"
#include "analysis/judge/usual_noise.h"
#include "base/checkpoint.h"
#include "base/statistics.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr size_t kTrendPoints = 30;

SeriesTrend TrendOf(const Snapshot& snapshot, SeriesId id) {
  constexpr int kLeastNightsOfTrend = 3;
  const Column& column = snapshot.timeline()[id];
  const std::span<const double> values(column.values().begin(), column.size());
  SeriesTrend trend{id, values.last(std::min(values.size(), kTrendPoints))};
  trend.usual_pct = UsualNoisePct(trend.recent, kLeastNightsOfTrend, snapshot.rules().learned);
  const auto ends = static_cast<size_t>(snapshot.rules().range_median_of);
  if (trend.recent.size() < 2 * ends) return trend;
  const auto median = [](std::span<const double> some) { return Median({some.begin(), some.end()}); };
  trend.change_pct = DeltaPct(median(trend.recent.first(ends)), median(trend.recent.last(ends)));
  return trend;
}

std::optional<double> AsWorsening(const SeriesInfo& series, std::optional<double> pct) {
  if (!pct || !series.band) return std::nullopt;
  return series.direction == Direction::kHigher ? -*pct : *pct;
}

}  // namespace

std::optional<double> WorsePct(const SeriesInfo& series, double from, double value) {
  return AsWorsening(series, DeltaPct(from, value));
}

bool FollowsClosely(const Snapshot& snapshot, SeriesId id, size_t point) {
  const SharedArray<Place>& places = snapshot.timeline()[id].places();
  return point > 0 && snapshot.ScheduleOf(id).Distance(places[point - 1], places[point]) <= snapshot.rules().max_gap;
}

std::vector<SeriesTrend> FindTrends(const Snapshot& snapshot, std::string_view find, TrendOrder order) {
  const Catalog& catalog = snapshot.catalog();
  const std::string wanted = Lower(find);
  const std::vector<std::string_view> words = Split(wanted, ' ');
  std::vector<SeriesTrend> trends;
  for (const SeriesId id : catalog.Sorted()) {
    Checkpoint();
    const std::string name = Lower(ScenarioLabel(catalog[id]) + " " + catalog[id].metric);
    const auto holds = [&](std::string_view word) { return name.find(word) != std::string::npos; };
    if (!snapshot.timeline()[id].values().empty() && std::ranges::all_of(words, holds)) {
      trends.push_back(TrendOf(snapshot, id));
    }
  }
  // Those that are judged come first.
  std::ranges::stable_sort(trends, std::greater<>(), [&](const SeriesTrend& trend) {
    const SeriesInfo& series = catalog[trend.series];
    const auto figure = order == TrendOrder::kNoise ? trend.usual_pct : AsWorsening(series, trend.change_pct);
    return std::pair(series.band.has_value(), order == TrendOrder::kName ? std::nullopt : figure);
  });
  return trends;
}

}  // namespace nightjar
