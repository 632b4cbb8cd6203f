#include "report/answers/json.h"

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"

namespace nightjar {
namespace {

template <typename Enum>
std::optional<std::string_view> NameIfAny(const std::optional<Enum>& value) {
  return value ? std::optional(Name(*value)) : std::nullopt;
}

}  // namespace

std::optional<std::string_view> IfKnown(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::string BaselineKind(const Project& project, const Row& row) {
  const std::string& kind = project.rules().kinds[project.catalog()[row.series].kind].name;
  if (row.fallback == Fallback::kNone) return kind;
  return kind + (row.fallback == Fallback::kPre ? "(fallback-primary-pre)" : "(fallback-primary-post)");
}

void ReportJson::SeriesFields(SeriesId id) {
  const SeriesInfo& series = project_.catalog()[id];
  Field("scenario", series.scenario).Field("backend", series.backend).Field("metric", series.metric);
  Field("unit", IfKnown(series.Unit())).Field("direction", DirectionName(series.direction));
}

void ReportJson::CommitField(std::string_view key, int place) {
  Field(key, IfKnown(place < 0 ? std::string_view() : project_.CommitAt(place)));
}

void ReportJson::LandedFields(const Landed& landed) {
  Field("pulls", landed.pulls).Field("other_commits", landed.other_commits);
}

void ReportJson::JudgementFields(const Row& row) {
  Field("delta_pct", row.delta_pct).Field("delta_abs", row.delta_abs);
  Field("band", Name(row.band)).Field("status", Name(row.status)).Field("notes", row.notes.Names());
  Field("improved", row.improved);
  if (const auto& band = project_.catalog()[row.series].band; band && band->in_points) Field("in_points", true);
  if (const auto witness = WitnessOf(project_.catalog(), row.series)) {
    Key("witness").BeginObject().Field("metric", project_.catalog()[*witness].metric);
    Field("pre", row.witness_pre).Field("post", row.witness_post).EndObject();
  }
}

void ReportJson::RulesField() {
  const Rules& rules = project_.rules();
  Field("branch", project_.branch()).Key("rules").BeginObject().Field("name", rules.name).Field("hash", rules.hash);
  Field("judge", Name(rules.judge)).EndObject();
}

void ReportJson::WriteRow(const Row& row) {
  BeginObject();
  SeriesFields(row.series);
  Field("baseline_kind", BaselineKind(project_, row));
  CommitField("pre_commit", row.pre_place);
  CommitField("post_commit", row.post_place);
  Field("pre", row.pre).Field("post", row.post);
  JudgementFields(row);
  Field("usual_pct", row.usual_pct)
      .Field("usual_level", row.baseline)
      .Field("confirmation", NameIfAny(row.confirmation));
  if (IsFlagged(row.status) && row.pre_place >= 0) {
    const auto [known, is_new] =
        deeper_.try_emplace({project_.catalog()[row.series].group, row.pre_place, row.post_place});
    if (is_new) known->second = DeeperMoves(project_, row);
    RowsField("deeper", known->second);
  }
  EndObject();
}

void ReportJson::WritePoolRow(const Row& row) {
  BeginObject();
  SeriesFields(row.series);
  Field("head", row.post).Field("pool_median", row.pre).Field("pool_size", row.pool_size);
  JudgementFields(row);
  EndObject();
}

void ReportJson::RowsField(std::string_view key, std::span<const Row> rows) {
  Array(key, rows, [&](const Row& row) { WriteRow(row); });
}

void ReportJson::FailuresField(std::span<const Failure> failures) {
  Array("failures", failures, [&](const Failure& failure) {
    const SeriesInfo& series = project_.catalog()[failure.series];
    BeginObject().Field("counter", series.metric).Field("scenario", series.scenario).Field("backend", series.backend);
    Field("commit", failure.commit).Field("value", failure.value).Field("preexisting", failure.preexisting);
    Field("in_own_run", failure.in_own_run).Field("zero_at", IfKnown(failure.zero_at)).EndObject();
  });
}

void ReportJson::AcknowledgementField(const Acknowledgement* acknowledgement) {
  Key("acknowledgement");
  if (acknowledgement == nullptr) {
    Null();
    return;
  }
  BeginObject().Field("pr", acknowledgement->pr).Field("who", acknowledgement->who).Field("why", acknowledgement->why);
  Field("at", IfKnown(acknowledgement->at == 0 ? "" : FormatTime(acknowledgement->at)));
  Field("verdict", Name(acknowledgement->verdict)).EndObject();
}

void ReportJson::RegressionsField(std::string_view key, std::span<const Regression> regressions) {
  Array(key, regressions, [&](const Regression& regression) {
    BeginObject().Field("state", Name(regression.state)).Field("own_run", regression.own_run);
    CommitField("pre_commit", regression.pre);
    CommitField("post_commit", regression.post);
    Field("since", IfKnown(regression.own_run ? "" : FormatTime(project_.timeline().Find(regression.post)->time)));
    LandedFields(regression.landed);
    Field("likely", regression.likely);
    AcknowledgementField(regression.acknowledgement);
    RowsField("rows", regression.rows);
    EndObject();
  });
}

void ReportJson::DriftsField(std::span<const SeriesDrift> drifts) {
  Array("drifts", drifts, [&](const SeriesDrift& drift) {
    BeginObject();
    SeriesFields(drift.series);
    CommitField("first_commit", drift.first_place);
    CommitField("last_commit", drift.last_place);
    Field("from", drift.from).Field("to", drift.to).Field("delta_pct", drift.change_pct);
    Field("nightlies", drift.nightlies).EndObject();
  });
}

void ReportJson::ConfoundsField(std::string_view key, std::span<const Confound* const> confounds) {
  Array(key, confounds, [&](const Confound* confound) {
    BeginObject().Field("pr", confound->pr).Field("commit", IfKnown(confound->commit));
    Field("metrics", confound->metrics).Field("reason", confound->reason).EndObject();
  });
}

void ReportJson::WriteWindow(const Window& window, int own) {
  BeginObject().Field("kind", project_.rules().kinds[window.kind].name);
  CommitField("pre_commit", window.pre);
  CommitField("post_commit", window.post);
  Field("co_merged", Without(window.pulls, own)).Field("other_commits", window.other_commits);
  Array("rules_entries", window.suspected, [&](const SuspectedConfound& one) { Value(RulesEntry(project_, one)); });
  EndObject();
}

void ReportJson::WritePull(const PullVerdict& result, Detail detail) {
  const PlacedPull& pull = *result.pull;
  BeginObject().Field("pr", pull.number).Field("title", pull.title).Field("merged_at", FormatTime(pull.merged_at));
  Field("merge_commit", IfKnown(pull.Mapped() ? pull.location.commit->id : pull.merge_commit));
  Field("verdict", Name(result.verdict))
      .Field("final", result.final)
      .Field("attribution", NameIfAny(result.attribution));
  Field("co_merged", result.co_merged).Field("likely", result.likely);
  Field("counters_reported", result.adjacent->counters_reported).Field("rules_hash", project_.rules().hash);
  FailuresField(result.failures);
  AcknowledgementField(project_.FindAcknowledgement(pull.number));
  Key("adjacent").BeginObject();
  Array("windows", result.adjacent->windows, [&](const Window& window) { WriteWindow(window, pull.number); });
  if (detail == Detail::kFull) RowsField("rows", result.adjacent->rows);
  EndObject().Key("isolated").BeginObject();
  Field("head_commit", IfKnown(result.isolated.head == nullptr ? std::string_view() : result.isolated.head->commit));
  if (detail == Detail::kFull) Array("rows", result.isolated.rows, [&](const Row& row) { WritePoolRow(row); });
  EndObject().Field("warnings", result.warnings).EndObject();
}

}  // namespace nightjar
