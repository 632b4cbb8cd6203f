#include "report/answers/conversion.h"

#include <fmt/format.h>

#include <utility>

#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/tsv.h"
#include "report/present/quantities.h"

namespace nightjar {

std::string RenderConversion(const Results& results, const Rules& rules, const Templates& templates, Format format,
                             std::vector<std::string>& warnings) {
  Catalog catalog(rules);
  std::vector<SeriesId> ids;
  ids.reserve(results.series.size());
  for (const Series& series : results.series) ids.push_back(catalog.Intern(series));
  catalog.Refresh();
  warnings = results.warnings;
  for (std::string& warning : DescribeUnjudgedMetrics(catalog)) warnings.push_back(std::move(warning));
  const auto each = [&](const auto& write) {
    for (const Run& run : results.runs) {
      const std::string time = run.time ? FormatTime(*run.time) : "";
      for (const Sample& sample : run.samples) write(run, time, catalog[ids[sample.series]], sample.value);
    }
  };

  std::string out;
  if (format == Format::kJson) {
    JsonWriter json(out);
    json.BeginObject().Key("samples").BeginArray();
    each([&](const Run& run, const std::string& time, const Series& series, double value) {
      json.BeginObject()
          .Field("scenario", series.scenario)
          .Field("backend", series.backend)
          .Field("metric", series.metric);
      json.Field("value", value)
          .Field("unit", IfKnown(series.unit))
          .Field("direction", DirectionName(series.direction));
      json.Field("commit", IfKnown(run.commit)).Field("time", IfKnown(time)).Field("run", IfKnown(run.id));
      json.Field("branch", IfKnown(run.branch)).Field("pr", run.pr).EndObject();
    });
    json.EndArray().Field("warnings", std::exchange(warnings, {})).EndObject();
  } else if (format == Format::kTsv) {
    TsvWriter tsv(out, "commit time scenario backend metric value unit direction run branch pr");
    each([&](const Run& run, const std::string& time, const Series& series, double value) {
      tsv.Text(run.commit).Text(time).SeriesName(series).Number(value).Text(series.unit);
      tsv.Text(DirectionName(series.direction).value_or("")).Text(run.id).Text(run.branch).Pull(run.pr).EndLine();
    });
  } else {
    std::vector<View> samples;
    each([&](const Run& run, const std::string& time, const Series& series, double value) {
      View& item = samples.emplace_back();
      item.Set("scenario", CodeCell(ScenarioLabel(series))).Set("metric", CodeCell(series.metric));
      item.Set("value", FormatValue(value, series.unit))
          .Set("better", std::string(DirectionName(series.direction).value_or("")));
      item.Set("commit", run.commit.empty() ? "" : Code(ShortCommit(run.commit))).Set("time", time);
    });
    out = templates.Render("convert.md", View().List("samples", std::move(samples)));
  }
  return out;
}

}  // namespace nightjar
