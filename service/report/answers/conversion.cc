#include "report/answers/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/tsv.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

// Results, with their series as the rules name them.
struct Converted {
  const Results& results;
  Catalog catalog;
  std::vector<SeriesId> ids;

  void ForEachSample(
      const std::function<void(const Run&, const std::string& time, const Series&, double)>& visit) const {
    for (const Run& run : results.runs) {
      const std::string time = run.time ? FormatTime(*run.time) : "";
      for (const Sample& sample : run.samples) visit(run, time, catalog[ids[sample.series]], sample.value);
    }
  }

  bool AnyRunHas(std::string Run::*label) const {
    return std::ranges::any_of(results.runs, [&](const Run& run) { return !(run.*label).empty(); });
  }
};

std::string ConvertedJson(const Converted& converted, const std::vector<std::string>& warnings) {
  std::string out;
  JsonWriter json(out);
  json.BeginObject().Key("samples").BeginArray();
  converted.ForEachSample([&](const Run& run, const std::string& time, const Series& series, double value) {
    json.BeginObject().Field("scenario", series.scenario).Field("backend", series.backend);
    json.Field("metric", series.metric).Field("value", value).Field("unit", IfKnown(series.unit));
    json.Field("direction", DirectionName(series.direction));
    json.Field("commit", IfKnown(run.commit)).Field("time", IfKnown(time)).Field("run", IfKnown(run.id));
    json.Field("branch", IfKnown(run.branch)).Field("pr", run.pr);
    json.Field("testbed", run.testbed).Field("machine", IfKnown(run.machine)).EndObject();
  });
  json.EndArray().Field("warnings", warnings).EndObject();
  return out;
}

std::string ConvertedTsv(const Converted& converted) {
  const bool labelled = converted.AnyRunHas(&Run::testbed) || converted.AnyRunHas(&Run::machine);
  const std::string header = "commit time scenario backend metric value unit direction run branch pr";
  std::string out;
  TsvWriter tsv(out, labelled ? header + " testbed machine" : header);
  converted.ForEachSample([&](const Run& run, const std::string& time, const Series& series, double value) {
    tsv.Text(run.commit).Text(time).SeriesName(series).Number(value).Text(series.unit);
    tsv.Text(DirectionName(series.direction).value_or("")).Text(run.id).Text(run.branch).Pull(run.pr);
    if (labelled) tsv.Text(run.testbed).Text(run.machine);
    tsv.EndLine();
  });
  return out;
}

View ConvertedView(const Converted& converted) {
  std::vector<View> samples;
  converted.ForEachSample([&](const Run& run, const std::string& time, const Series& series, double value) {
    const Series name{.scenario = series.scenario, .backend = series.backend, .testbed = run.testbed};
    View& item = samples.emplace_back();
    item.Set("scenario", CodeCell(ScenarioLabel(name))).Set("metric", CodeCell(series.metric));
    item.Set("value", FormatValue(value, series.unit));
    item.Set("better", std::string(DirectionName(series.direction).value_or("")));
    item.Set("commit", run.commit.empty() ? "" : Code(ShortCommit(run.commit))).Set("time", time);
    item.Set("machine", run.machine.empty() ? "" : CodeCell(run.machine));
  });
  View view;
  view.Flag("any_machine", converted.AnyRunHas(&Run::machine)).List("samples", std::move(samples));
  return view;
}

}  // namespace

std::string RenderConversion(const Results& results, const Rules& rules, const Templates& templates, Format format,
                             std::vector<std::string>& warnings) {
  Converted converted{results, Catalog(rules)};
  converted.ids.reserve(results.series.size());
  for (const Series& series : results.series) converted.ids.push_back(converted.catalog.Intern(series));
  converted.catalog.Refresh();
  warnings = results.warnings;
  for (std::string& warning : DescribeUnjudgedMetrics(converted.catalog)) warnings.push_back(std::move(warning));
  if (format == Format::kJson) return ConvertedJson(converted, std::exchange(warnings, {}));
  if (format == Format::kTsv) return ConvertedTsv(converted);
  return templates.Render("convert.md", ConvertedView(converted));
}

}  // namespace nightjar
