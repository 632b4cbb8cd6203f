// The whole suite at a glance, for the dashboard. These answers are JSON only.

#include <fmt/format.h>

#include "analysis/review/series_trend.h"
#include "analysis/review/suite_grid.h"
#include "base/error.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"

namespace nightjar {
namespace {

TrendOrder ParseTrendOrder(const std::string& name) {
  if (name.empty() || name == "name") return TrendOrder::kName;
  if (name == "noise") return TrendOrder::kNoise;
  if (name == "change") return TrendOrder::kChange;
  throw InputError(fmt::format("sort: {} is not name, noise or change", Quoted(name)));
}

void SeriesNameField(ReportJson& json, std::string_view key, SeriesId id) {
  json.Key(key).BeginObject();
  json.SeriesFields(id);
  json.EndObject();
}

void WriteGridCell(ReportJson& json, const GridCell& cell) {
  json.BeginObject().Field("verdict", cell.verdict ? std::optional(Name(*cell.verdict)) : std::nullopt);
  json.Field("reported", cell.reported).Field("flagged", cell.flagged).Field("missing", cell.missing);
  json.Field("worse_pct", cell.worse_pct);
  if (cell.worst) SeriesNameField(json, "worst", *cell.worst);
  json.EndObject();
}

}  // namespace

Outcome AnswerGrid(AnswerContext& context) {
  constexpr int kUsualNightlies = 30;
  constexpr int kMostNightlies = 120;
  constexpr size_t kMostGridRows = 40;
  const Snapshot& snapshot = context.snapshot();
  const int last = context.query.Integer("last", 1, kMostNightlies).value_or(kUsualNightlies);
  const SuiteGrid grid = MakeSuiteGrid(context.assessor, last, kMostGridRows);
  ReportJson json(context.out, snapshot);
  json.BeginObject().Array("nightlies", grid.nightlies, [&](Place place) {
    json.BeginObject().Field("commit", snapshot.CommitAt(place));
    json.Field("time", FormatTime(snapshot.timeline().Find(place)->time)).EndObject();
  });
  json.Array("rows", grid.rows, [&](const GridRow& row) {
    json.BeginObject().Field("count", row.series.size());
    json.Field("counters", snapshot.catalog()[row.series.front()].counter != nullptr);
    SeriesNameField(json, "first", row.series.front());
    SeriesNameField(json, "last", row.series.back());
    json.Array("cells", row.cells, [&](const GridCell& cell) { WriteGridCell(json, cell); }).EndObject();
  });
  json.EndObject();
  return {};
}

Outcome AnswerTrends(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  std::vector<SeriesTrend> trends =
      FindTrends(snapshot, context.query.Text("find"), ParseTrendOrder(context.query.Text("sort")));
  ReportJson json(context.out, snapshot);
  json.BeginObject().Field("total", trends.size());
  Outcome outcome{.last_page = KeepPage(context.query, trends)};
  json.Array("series", trends, [&](const SeriesTrend& trend) {
    json.BeginObject();
    json.SeriesRoleFields(trend.series);
    json.Array("recent", trend.recent, [&](double value) { json.Value(value); });
    json.Field("usual_pct", trend.usual_pct).Field("change_pct", trend.change_pct).EndObject();
  });
  json.EndObject();
  return outcome;
}

}  // namespace nightjar
