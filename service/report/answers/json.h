#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "analysis/compare/series_drift.h"
#include "analysis/review/range.h"
#include "base/json_writer.h"
#include "report/answers/pull_groups.h"
#include "report/present/wording.h"

namespace nightjar {

// Writes the JSON objects that several answers share. docs/api.md and the OpenAPI document describe them.
class ReportJson : public JsonWriter {
 public:
  // If `compact`, a PR refers to its windows and its lists of PRs, and SharedFields must follow the last PR.
  ReportJson(std::string& out, const Snapshot& snapshot, bool compact = false)
      : JsonWriter(out), snapshot_(snapshot), compact_(compact) {}

  // Fields of the object that is open.
  void SeriesFields(SeriesId id);
  // Those, and how the series is judged.
  void SeriesRoleFields(SeriesId id);
  void MuteField(const Mute& mute);
  void CommitField(std::string_view key, std::optional<Place> place);
  void LandedFields(const Landed& landed);
  void JudgementFields(const Row& row);
  void RulesField();
  void PullFields(const Assessment& assessment, Detail detail);
  void RowsField(std::string_view key, std::span<const Row> rows);
  void FailuresField(std::span<const Failure> failures);
  void RegressionsField(std::string_view key, std::span<const Regression> regressions);
  void SilentField(std::span<const SilentSeries> silent);
  void DriftsField(std::span<const SeriesDrift> drifts);
  void ConfoundsField(std::string_view key, std::span<const Confound* const> confounds);
  // What the PRs have referred to. Nothing unless it is compact.
  void SharedFields();

  void WriteRegression(const Regression& regression);
  void WriteRow(const Row& row);
  void WritePull(const Assessment& assessment, Detail detail);

 private:
  void WindowFields(const Window& window);
  void WriteWindow(const Window& window, PrNumber own);
  size_t IndexOfWindow(const Assessment& assessment, const Window& window);
  void OthersFields(const Assessment& assessment);
  void WindowsField(const Assessment& assessment);
  void WritePoolRow(const Row& row);
  void PullWarningsField(const Assessment& assessment);
  // That of a PR, else that of the regression itself.
  void AcknowledgementField(const Acknowledgement* on_pull, const Regression* regression);
  void StampFields(std::string_view who, std::string_view why, Time at);
  void SuspectFields(const Regression& regression);
  void EndFields(const Regression& regression);

  const Snapshot& snapshot_;
  const bool compact_;
  PullGroups groups_;
  std::map<std::string, size_t> window_indexes_;  // By their JSON.
  // By scenario and window: searching again for each flagged row would be quadratic in a scenario's metrics.
  std::map<std::tuple<int, Place, Place>, std::vector<Row>> deeper_;
  // The PRs of a gap come in a row, and share its caveats.
  std::shared_ptr<const Adjacent> described_;
  std::vector<std::string> described_caveats_;
};

// The kind, with "(fallback-primary-pre)" or "(fallback-primary-post)" where one applies.
std::string BaselineKind(const Snapshot& snapshot, const Row& row);

// Null for empty text.
std::optional<std::string_view> IfKnown(std::string_view text);

}  // namespace nightjar
