#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "analysis/tuning/calibration.h"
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
  static constexpr std::array kRemarks = {"higher is better in some scenarios and lower in others", "it did not move",
                                          "it swings too far for any band",
                                          "watch is cut short, as a value cannot fall by more than 100 %",
                                          "other changes share the control's nightlies, and may have moved it"};
  return band.remark ? kRemarks.at(static_cast<size_t>(*band.remark)) : "";
}

std::string ProposalLine(const ProposedBand& band) {
  const std::string key = TomlString(band.metric);
  if (!band.proposed) return fmt::format("# {} keeps its band: {}.\n", key, RemarkOn(band));
  return fmt::format("{} = {{ better = \"{}\", clean = {}, watch = {}, scale = \"{}\" }}  # was {} and {}{}{}\n", key,
                     DirectionName(band.better).value_or(""), band.proposed->clean, band.proposed->watch,
                     ScaleOf(band.current), band.current.clean, band.current.watch, band.remark ? "; " : "",
                     RemarkOn(band));
}

std::string ProposedRulesFile(const Rules& rules, const std::vector<PrNumber>& controls,
                              const std::vector<ProposedBand>& bands) {
  const std::string floor =
      controls.empty() ? fmt::format("the largest swing on {:g} % of recent nights", 100 * rules.learned.usual_quantile)
                       : fmt::format("the largest swing of control PR #{}", fmt::join(controls, ", #"));
  std::string file = fmt::format("# Each metric's clean band covers {}; watch is three times as wide.\n", floor);
  if (rules.judge == JudgeKind::kLearned) {
    file += "# Under the learned judge, bands decide only for short histories, PR runs and ranges.\n";
  }
  if (rules.name.ends_with(".toml")) file += "# Save this in the folder of the file that it extends.\n";
  file += fmt::format("extends = {}\n\n[metrics]\n", TomlString(rules.name));
  for (const ProposedBand& band : bands) file += ProposalLine(band);
  return file;
}

std::optional<double> ProposedEdge(const ProposedBand& band, double Band::*edge) {
  return band.proposed ? std::optional((*band.proposed).*edge) : std::nullopt;
}

}  // namespace

Outcome AnswerCalibrate(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const std::vector<PrNumber> controls = context.query.PullNumbers("control");
  const std::vector<ProposedBand> bands =
      controls.empty() ? CalibrateByHistory(context.assessor) : CalibrateByControls(context.assessor, controls);
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Field("controls", controls).Array("metrics", bands, [&](const ProposedBand& band) {
      json.BeginObject().Field("metric", band.metric).Field("better", DirectionName(band.better));
      json.Field("scale", ScaleOf(band.current)).Field("floor", band.floor);
      json.Field("clean", ProposedEdge(band, &Band::clean)).Field("watch", ProposedEdge(band, &Band::watch));
      json.Field("remark", IfKnown(RemarkOn(band))).EndObject();
    });
    json.Field("rules_file", ProposedRulesFile(snapshot.rules(), controls, bands)).EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "metric better scale floor clean watch remark");
    for (const ProposedBand& band : bands) {
      tsv.Text(band.metric).Text(DirectionName(band.better).value_or("")).Text(ScaleOf(band.current));
      tsv.Number(band.floor).Number(ProposedEdge(band, &Band::clean)).Number(ProposedEdge(band, &Band::watch));
      tsv.Text(RemarkOn(band)).EndLine();
    }
  } else {
    context.out += ProposedRulesFile(snapshot.rules(), controls, bands);
  }
  return {.warnings = DescribeDataWarnings(snapshot)};
}

}  // namespace nightjar
