#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "analysis/assess/triage.h"
#include "analysis/compare/series_drift.h"
#include "base/json_writer.h"

namespace nightjar {

// Writes the JSON objects that several answers share. docs/api.md and the OpenAPI document describe them.
class ReportJson : public JsonWriter {
 public:
  ReportJson(std::string& out, const Project& project) : JsonWriter(out), project_(project) {}

  // Fields of the object that is open.
  void SeriesFields(SeriesId id);
  void CommitField(std::string_view key, int place);
  void LandedFields(const Landed& landed);
  void JudgementFields(const Row& row);
  void RulesField();
  void RowsField(std::string_view key, std::span<const Row> rows);
  void FailuresField(std::span<const Failure> failures);
  void RegressionsField(std::string_view key, std::span<const Regression> regressions);
  void DriftsField(std::span<const SeriesDrift> drifts);
  void ConfoundsField(std::string_view key, std::span<const Confound* const> confounds);

  void WriteRow(const Row& row);
  void WritePull(const PullVerdict& result, Detail detail);

 private:
  void WriteWindow(const Window& window, int own);
  void WritePoolRow(const Row& row);
  void AcknowledgementField(const Acknowledgement* acknowledgement);

  const Project& project_;
  // By scenario and window: searching again for each flagged row would be quadratic in a scenario's metrics.
  std::map<std::tuple<int, int, int>, std::vector<Row>> deeper_;
};

// The kind, with "(fallback-primary-pre)" or "(fallback-primary-post)" where one applies.
std::string BaselineKind(const Project& project, const Row& row);

// Null for empty text.
std::optional<std::string_view> IfKnown(std::string_view text);

}  // namespace nightjar
