#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"
#include "analysis/history/reduction.h"
#include "analysis/review/series_trend.h"
#include "base/checkpoint.h"
#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

constexpr int kUsualPoints = 365;
// Points are heavy, so a page of them holds few series.
constexpr int kSeriesWithPoints = 50;

// One nightly of a series, and the step that led to it.
struct SeriesPoint {
  const Nightly* nightly = nullptr;
  Point measured;
  Row step;  // It compares nothing after a long absence.
  std::optional<Point> previous;
  Window window;
  std::vector<const Confound*> confounds;
};

SeriesPoint PointOf(AnswerContext& context, SeriesId id, size_t index) {
  const Snapshot& snapshot = context.snapshot();
  const Timeline& timeline = snapshot.timeline();
  const Column& column = timeline[id];
  const Place place = column.places()[index];
  SeriesPoint point{timeline.Find(place), column.PointAt(index), Row{.series = id}};
  if (index == 0) return point;
  point.previous = column.PointAt(index - 1);
  point.window = MakeWindow(snapshot, 0, point.previous->place, place);
  point.confounds = ConfoundsIn(snapshot, point.window);
  std::erase_if(point.confounds,
                [&](const Confound* one) { return !Explains(*one, snapshot.catalog()[id], snapshot.rules()); });
  if (!FollowsClosely(snapshot, id, index)) return point;
  // The summary keeps the rows that moved; a banded one that it lacks is clean.
  point.step = CompareValues(id, snapshot.catalog()[id], point.previous->value, point.measured.value);
  point.step.status = std::min(point.step.status, Status::kClean);
  point.step.improved = false;
  if (snapshot.IsMuted(id, place)) MuteRow(point.step);
  for (const Row& row : context.assessor.ForGap(timeline.IndexFrom(place), Detail::kSummary)->rows) {
    if (row.series == id) point.step = row;
  }
  return point;
}

std::vector<SeriesPoint> PointsOf(AnswerContext& context, SeriesId id, const std::vector<Place>& in_range,
                                  std::optional<Place> around) {
  const Column& column = context.snapshot().timeline()[id];
  std::vector<size_t> indexes;
  for (size_t i = in_range.empty() ? column.size() : column.From(in_range.front()); i < column.size(); ++i) {
    if (std::ranges::binary_search(in_range, column.places()[i])) indexes.push_back(i);
  }
  const size_t count =
      std::min<size_t>(context.query.Integer("last", 1, 100'000).value_or(kUsualPoints), indexes.size());
  size_t first = indexes.size() - count;
  if (around) {
    const size_t middle = std::ranges::lower_bound(indexes, column.From(*around)) - indexes.begin();
    first = std::min(first, middle - std::min(middle, count / 2));
  }
  std::vector<SeriesPoint> points;
  points.reserve(count);
  for (size_t i = first; i < first + count; ++i) {
    Checkpoint();
    points.push_back(PointOf(context, id, indexes[i]));
  }
  return points;
}

void WritePointJson(ReportJson& json, const Snapshot& snapshot, const SeriesPoint& point) {
  const Point& measured = point.measured;
  json.BeginObject().Field("commit", snapshot.CommitAt(measured.place));
  json.Field("index", snapshot.timeline().IndexFrom(measured.place)).Field("time", FormatTime(point.nightly->time));
  json.Field("value", measured.value).Field("pre", point.step.pre);
  json.Field("count", measured.count).Field("spread", measured.spread).Key("machine");
  measured.machine == kUnknownMachine ? json.Null() : json.Value(NameOfMachine(point.nightly->runs, measured.machine));
  json.Key("previous");
  if (point.previous) {
    json.BeginObject().Field("commit", snapshot.CommitAt(point.previous->place));
    json.Field("value", point.previous->value).EndObject();
  } else {
    json.Null();
  }
  json.JudgementFields(point.step);
  json.LandedFields(point.window);
  json.ConfoundsField("confounds", point.confounds);
  json.EndObject();
}

void WriteSeriesJson(ReportJson& json, const Snapshot& snapshot, SeriesId id, const std::vector<SeriesPoint>* points) {
  json.BeginObject();
  json.SeriesRoleFields(id);
  if (points != nullptr) {
    json.Array("points", *points, [&](const SeriesPoint& point) { WritePointJson(json, snapshot, point); });
  }
  json.EndObject();
}

std::string RoleOf(const SeriesInfo& series) {
  if (series.retired) return "retired";
  if (series.mute) return "muted: " + DescribeMute(*series.mute);
  return series.band ? "judged" : series.counter != nullptr ? "failure counter" : "info";
}

View SeriesView(const Presenter& show, SeriesId id, const std::vector<SeriesPoint>& points) {
  const SeriesInfo& series = show.snapshot.catalog()[id];
  View view = show.OfSeries(id);
  view.Set("n", std::to_string(show.snapshot.timeline()[id].size()));
  view.Set("role", RoleOf(series));
  show.SetList(view, "points", points, [&](const SeriesPoint& point) {
    View item = show.OfRow(point.step);
    item.Set("nightly", show.NightlyLink(point.nightly->place))
        .Set("value", FormatValue(point.measured.value, series.Unit()));
    item.Set("pulls", show.PullLinks(point.window.pulls, kPullsInCell));
    return item;
  });
  return view;
}

}  // namespace

Outcome AnswerSeries(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const SeriesFilter filter = context.query.Filter();
  const bool with_points = !filter.scenario.empty() || !filter.metric.empty();
  std::vector<SeriesId> ids = SelectSeries(snapshot, filter);
  std::erase_if(ids, [&](SeriesId id) { return snapshot.timeline()[id].values().empty(); });
  if (with_points && context.query.Integer("per_page", 1, 1000) > kSeriesWithPoints) {
    context.query.values["per_page"] = std::to_string(kSeriesWithPoints);
  }
  Outcome outcome{.last_page = KeepPage(context.query, ids)};
  const std::vector<Place> in_range = NightliesIn(snapshot, context.Start("since"), context.End("until"));
  const auto around = context.query.Text("around").empty() ? std::nullopt : std::optional(context.PlaceOf("around"));
  const auto points = [&](SeriesId id) {
    return with_points ? PointsOf(context, id, in_range, around) : std::vector<SeriesPoint>();
  };
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Array("series", ids, [&](SeriesId id) {
      const std::vector<SeriesPoint> own = points(id);
      WriteSeriesJson(json, snapshot, id, with_points ? &own : nullptr);
    });
    json.RulesField();
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out,
                  with_points ? "scenario backend metric commit time value delta_pct status pulls count spread"
                              : "scenario backend metric n",
                  snapshot.catalog());
    for (const SeriesId id : ids) {
      if (!with_points) tsv.SeriesName(snapshot.catalog()[id]).Number(snapshot.timeline()[id].size()).EndLine();
      for (const SeriesPoint& point : points(id)) {
        tsv.SeriesName(snapshot.catalog()[id])
            .Text(snapshot.CommitAt(point.nightly->place))
            .Text(FormatTime(point.nightly->time));
        tsv.Number(point.measured.value)
            .Number(point.step.delta_pct)
            .Text(Name(point.step.status))
            .Numbers(point.window.pulls)
            .Number(point.measured.count)
            .Number(point.measured.spread)
            .EndLine();
      }
    }
  } else {
    const Presenter plain{snapshot, context.links};
    const bool names_pulls = with_points && !in_range.empty();
    const Presenter show = names_pulls ? plain.Between(context.assessor, in_range.front(), in_range.back()) : plain;
    View view;
    show.SetList(view.Flag("with_points", with_points), "series", ids,
                 [&](SeriesId id) { return SeriesView(show, id, points(id)); });
    context.out += context.templates.Render("series.md", view);
  }
  return outcome;
}

Outcome AnswerNoise(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const std::vector<Place> in_range = NightliesIn(snapshot, context.Start("since"), context.End("until"));
  const auto all = MeasureNoise(snapshot, SelectSeries(snapshot, context.query.Filter()), in_range);
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Array("series", all, [&](const SeriesNoise& noise) {
      json.BeginObject();
      json.SeriesFields(noise.series);
      json.Field("usual_pct", noise.usual_pct);
      json.Field("n", noise.n).Field("median", noise.median).Field("stddev", noise.stddev).Field("cv", noise.cv);
      json.Field("p95", noise.p95).EndObject();
    });
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "scenario backend metric n median stddev cv p95 usual_pct", snapshot.catalog());
    for (const SeriesNoise& noise : all) {
      tsv.SeriesName(snapshot.catalog()[noise.series]).Number(noise.n).Number(noise.median).Number(noise.stddev);
      tsv.Number(noise.cv).Number(noise.p95).Number(noise.usual_pct).EndLine();
    }
  } else {
    const Presenter show{snapshot, context.links};
    View view;
    show.SetList(view, "series", all, [&](const SeriesNoise& noise) {
      const std::string& unit = snapshot.catalog()[noise.series].Unit();
      View item = show.OfSeries(noise.series);
      item.Count("n", noise.n)
          .Set("median", FormatValue(noise.median, unit))
          .Set("stddev", FormatValue(noise.stddev, unit));
      item.Set("usual", noise.usual_pct ? FormatValue(*noise.usual_pct, "%") : "–");
      item.Set("cv", noise.cv ? FormatValue(*noise.cv * 100, "%") : "–").Set("p95", FormatValue(noise.p95, unit));
      return item;
    });
    context.out += context.templates.Render("noise.md", view);
  }
  return {.warnings = DescribeDataWarnings(snapshot)};
}

}  // namespace nightjar
