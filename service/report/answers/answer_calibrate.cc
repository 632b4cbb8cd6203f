#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "analysis/tuning/calibration.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"

namespace nightjar {
namespace {

std::string_view ScaleOf(const Band& band) { return band.in_points ? "points" : "percent"; }

// A JSON string is a TOML one too, except that TOML also escapes DEL.
std::string TomlString(std::string_view text) {
  std::string json;
  JsonWriter(json).Value(text);
  return fmt::format("{}", fmt::join(Split(json, '\x7f'), "\\u007f"));
}

std::string_view RemarkOn(const ProposedBand& band) {
  static constexpr std::array kRemarks = {"higher is better in some scenarios and lower in others",
                                          "it did not move",
                                          "it swings too far for any band",
                                          "watch is cut short, as a value cannot fall by more than 100 %",
                                          "other changes share the control's nightlies, and may have moved it",
                                          "a known confound or suspect data set it, so it is wider than the noise"};
  return band.remark ? kRemarks.at(static_cast<size_t>(*band.remark)) : "";
}

std::string BandKeys(const Band& band) {
  return fmt::format("clean = {}, watch = {}, scale = \"{}\"", band.clean, band.watch, ScaleOf(band));
}

std::string ProposalLine(const ProposedBand& band) {
  const std::string key = TomlString(band.metric);
  if (!band.proposed) return fmt::format("# {} keeps its band: {}.\n", key, RemarkOn(band));
  std::vector<std::string> scenarios;
  std::ranges::transform(band.info_in, std::back_inserter(scenarios), TomlString);
  const std::string info_in = scenarios.empty() ? "" : fmt::format(", info_in = [{}]", fmt::join(scenarios, ", "));
  return fmt::format("{} = {{ better = \"{}\", {}{} }}  # was {} and {}{}{}\n", key,
                     DirectionName(band.better).value_or(""), BandKeys(*band.proposed), info_in, band.current.clean,
                     band.current.watch, band.remark ? "; " : "", RemarkOn(band));
}

// Why a control would not be clean under the proposal.
std::vector<std::string> DescribeObstacles(const Catalog& catalog, const Calibration& calibration) {
  std::vector<std::string> obstacles;
  if (!calibration.beyond_bands.empty()) {
    obstacles.push_back(fmt::format(
        "No band can make the control clean on {}. For a rise from zero, band the metric in points; for a fall to "
        "zero, retract the run; or choose another control.",
        ListOfSeries(catalog, calibration.beyond_bands)));
  }
  for (const PrNumber pr : calibration.not_measured) {
    obstacles.push_back(
        fmt::format("No band can make control PR #{} clean: it has a non-zero failure counter, or lacks results.", pr));
  }
  return obstacles;
}

std::string ProposedRulesFile(const Snapshot& snapshot, const std::vector<PrNumber>& controls,
                              const Calibration& calibration) {
  const Rules& rules = snapshot.rules();
  const std::string floor =
      controls.empty() ? fmt::format("the largest swing on {:g} % of recent nights", 100 * rules.learned.usual_quantile)
                       : fmt::format("the largest swing of control PR #{}", fmt::join(controls, ", #"));
  std::string file = fmt::format("# Each metric's clean band covers {}; watch is three times as wide.\n", floor);
  if (rules.judge == JudgeKind::kLearned) {
    file += "# Under the learned judge, each watch edge below is the least change that is a regression.\n";
  }
  for (const std::string& obstacle : DescribeObstacles(snapshot.catalog(), calibration)) {
    file += fmt::format("# {}\n", OneLine(obstacle));
  }
  if (rules.name.ends_with(".toml")) file += "# Save this in the folder of the file that it extends.\n";
  file += fmt::format("extends = {}\n\n[metrics]\n", TomlString(rules.name));
  for (const ProposedBand& band : calibration.bands) file += ProposalLine(band);
  if (calibration.direction_bands.empty()) return file;
  file +=
      "\n# For the metrics that go both ways. Every metric without a band of its own gets these too.\n[directions]\n";
  for (const auto& [better, band] : calibration.direction_bands) {
    file += fmt::format("{} = {{ {} }}\n", DirectionName(better).value_or(""), BandKeys(band));
  }
  return file;
}

std::optional<double> ProposedEdge(const ProposedBand& band, double Band::*edge) {
  return band.proposed ? std::optional((*band.proposed).*edge) : std::nullopt;
}

}  // namespace

Outcome AnswerCalibrate(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const std::vector<PrNumber> controls = context.query.PullNumbers("control");
  const Calibration calibration =
      controls.empty() ? CalibrateByHistory(context.assessor) : CalibrateByControls(context.assessor, controls);
  const std::vector<ProposedBand>& bands = calibration.bands;
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Field("controls", controls).Array("metrics", bands, [&](const ProposedBand& band) {
      json.BeginObject().Field("metric", band.metric).Field("better", DirectionName(band.better));
      json.Field("scale", ScaleOf(band.current)).Field("floor", band.floor);
      json.Field("clean", ProposedEdge(band, &Band::clean)).Field("watch", ProposedEdge(band, &Band::watch));
      json.Field("remark", IfKnown(RemarkOn(band))).EndObject();
    });
    json.Field("rules_file", ProposedRulesFile(snapshot, controls, calibration)).EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "metric better scale floor clean watch remark");
    for (const ProposedBand& band : bands) {
      tsv.Text(band.metric).Text(DirectionName(band.better).value_or("")).Text(ScaleOf(band.current));
      tsv.Number(band.floor).Number(ProposedEdge(band, &Band::clean)).Number(ProposedEdge(band, &Band::watch));
      tsv.Text(RemarkOn(band)).EndLine();
    }
  } else {
    context.out += ProposedRulesFile(snapshot, controls, calibration);
  }
  std::vector<std::string> warnings = DescribeDataWarnings(snapshot);
  std::ranges::move(DescribeObstacles(snapshot.catalog(), calibration), std::back_inserter(warnings));
  return {.warnings = std::move(warnings)};
}

}  // namespace nightjar
