#include "report/answers/json.h"

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"
#include "report/present/quantities.h"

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

std::string BaselineKind(const Snapshot& snapshot, const Row& row) {
  const std::string& kind = snapshot.rules().kinds[snapshot.catalog()[row.series].kind].name;
  if (row.fallback == Fallback::kNone) return kind;
  return kind + (row.fallback == Fallback::kPre ? "(fallback-primary-pre)" : "(fallback-primary-post)");
}

void ReportJson::SeriesFields(SeriesId id) {
  const SeriesInfo& series = snapshot_.catalog()[id];
  Field("scenario", series.scenario).Field("backend", series.backend).Field("metric", series.metric);
  Field("testbed", series.testbed)
      .Field("unit", IfKnown(series.Unit()))
      .Field("direction", DirectionName(series.direction));
  if (!series.owners.empty()) Array("owners", series.owners, [&](const std::string& owner) { Value(owner); });
}

void ReportJson::SeriesRoleFields(SeriesId id) {
  const SeriesInfo& series = snapshot_.catalog()[id];
  SeriesFields(id);
  Field("n", snapshot_.timeline()[id].size()).Field("counter", series.counter != nullptr).Key("band");
  if (series.band) {
    BeginObject().Field("clean", series.band->clean).Field("watch", series.band->watch);
    Field("scale", series.band->in_points ? "points" : "percent").EndObject();
  } else {
    Null();
  }
  Field("judge", Name(series.judge)).Field("retired", series.retired);
  if (series.mute) MuteField(*series.mute);
}

void ReportJson::MuteField(const Mute& mute) {
  Key("mute").BeginObject().Field("reason", mute.reason);
  Field("until", IfKnown(mute.until ? FormatTime(*mute.until) : "")).EndObject();
}

void ReportJson::CommitField(std::string_view key, std::optional<Place> place) {
  Field(key, IfKnown(place ? snapshot_.CommitAt(*place) : std::string_view()));
}

void ReportJson::LandedFields(const Landed& landed) {
  Field("pulls", landed.pulls).Field("other_commits", landed.other_commits);
}

void ReportJson::JudgementFields(const Row& row) {
  Field("delta_pct", row.delta_pct).Field("delta_abs", row.delta_abs);
  Field("band", Name(row.band)).Field("status", Name(row.status)).Field("notes", row.notes.Names());
  Field("improved", row.improved);
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  if (series.band && series.band->in_points) Field("in_points", true);
  if (const auto decimals = DecimalsOffBandEdge(row, series)) Field("decimals", *decimals);
  if (row.notes.Has(Note::kMuted)) MuteField(*series.mute);
  if (const auto witness = WitnessOf(snapshot_.catalog(), row.series)) {
    Key("witness").BeginObject().Field("metric", snapshot_.catalog()[*witness].metric);
    Field("pre", row.witness_pre).Field("post", row.witness_post).EndObject();
  }
}

void ReportJson::RulesField() {
  const Rules& rules = snapshot_.rules();
  Field("branch", snapshot_.branch()).Key("rules").BeginObject().Field("name", rules.name).Field("hash", rules.hash);
  Field("judge", Name(rules.judge)).EndObject();
}

void ReportJson::WriteRow(const Row& row) {
  BeginObject();
  SeriesFields(row.series);
  Field("baseline_kind", BaselineKind(snapshot_, row));
  CommitField("pre_commit", row.pre_place);
  CommitField("post_commit", row.post_place);
  Field("pre", row.pre).Field("post", row.post);
  JudgementFields(row);
  Field("usual_pct", row.usual_pct)
      .Field("usual_level", row.baseline)
      .Field("confirmation", NameIfAny(row.confirmation));
  if (row.level) Field("new_level", *row.level);
  if (row.wait) {
    Key("wait").BeginObject().Field("nightlies", row.wait->nightlies).Field("faded_nights", row.wait->faded_nights);
    Field("record_nights", row.wait->record_nights).EndObject();
  }
  if (IsFlagged(row.status) && row.pre_place) {
    const auto [known, is_new] =
        deeper_.try_emplace({snapshot_.catalog()[row.series].group, *row.pre_place, *row.post_place});
    if (is_new) known->second = DeeperMoves(snapshot_, row);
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
    const SeriesInfo& series = snapshot_.catalog()[failure.series];
    BeginObject().Field("counter", series.metric).Field("scenario", series.scenario).Field("backend", series.backend);
    Field("testbed", series.testbed)
        .Field("commit", failure.commit)
        .Field("value", failure.value)
        .Field("preexisting", failure.preexisting);
    Field("in_own_run", failure.in_own_run);
    CommitField("zero_at", failure.zero_at);
    EndObject();
  });
}

void ReportJson::AcknowledgementField(const Acknowledgement* on_pull, const Regression* regression) {
  if (on_pull != nullptr) {
    Key("acknowledgement").BeginObject().Field("pr", on_pull->pr).Field("verdict", Name(on_pull->verdict));
    StampFields(on_pull->who, on_pull->why, on_pull->at);
    EndObject();
  } else if (regression != nullptr && regression->state == TriageState::kAcknowledged && regression->decision) {
    const TriageDecision& decision = *regression->decision;
    Key("acknowledgement").BeginObject().Field("pr", decision.pr).Field("verdict", Name(Verdict::kRegression));
    StampFields(decision.who, decision.why, decision.at);
    EndObject();
  } else {
    Key("acknowledgement").Null();
  }
}

void ReportJson::StampFields(std::string_view who, std::string_view why, Time at) {
  Field("who", who).Field("why", why).Field("at", IfKnown(at == 0 ? "" : FormatTime(at)));
}

void ReportJson::SuspectFields(const Regression& regression) {
  Field("likely", regression.likely).Field("suspects", regression.suspects);
  Array("suspect_commits", regression.suspect_commits, [&](Place place) { Value(snapshot_.CommitAt(place)); });
  Array("cleared", regression.cleared, [&](const ClearedPull& one) {
    BeginObject().Field("pr", one.pr).Field("reason", Name(one.why));
    if (one.decision != nullptr) StampFields(one.decision->who, one.decision->why, one.decision->at);
    EndObject();
  });
  Field("named", regression.named).Field("named_by", NameIfAny(regression.named_by));
  Field("alarm", regression.alarms).Field("points_at_environment", regression.PointsAtEnvironment());
}

void ReportJson::EndFields(const Regression& regression) {
  AcknowledgementField(regression.acknowledgement, &regression);
  if (regression.state == TriageState::kDismissed) {
    Key("dismissal").BeginObject();
    StampFields(regression.decision->who, regression.decision->why, regression.decision->at);
    EndObject();
  } else {
    Key("dismissal").Null();
  }
  const std::optional<Recovery>& recovery = regression.recovery;
  Field("fixed_by", recovery ? recovery->fixed_by : std::vector<PrNumber>());
  CommitField("recovered_commit", recovery ? std::optional(recovery->post) : std::nullopt);
  CommitField("revert_commit", recovery && recovery->revert ? std::optional(recovery->revert->place) : std::nullopt);
}

void ReportJson::WriteRegression(const Regression& regression) {
  BeginObject().Field("id", regression.id).Field("state", Name(regression.state)).Field("own_run", regression.own_run);
  CommitField("pre_commit", regression.pre);
  CommitField("post_commit", regression.post);
  Field("since", IfKnown(regression.post ? FormatTime(snapshot_.timeline().Find(*regression.post)->time) : ""));
  LandedFields(regression.landed);
  SuspectFields(regression);
  EndFields(regression);
  Field("owners", regression.owners);
  RowsField("rows", regression.rows);
  EndObject();
}

void ReportJson::RegressionsField(std::string_view key, std::span<const Regression> regressions) {
  Array(key, regressions, [&](const Regression& regression) { WriteRegression(regression); });
}

void ReportJson::SilentField(std::span<const SilentSeries> silent) {
  Array("silent", silent, [&](const SilentSeries& one) {
    BeginObject();
    SeriesFields(one.series);
    CommitField("last_commit", one.last);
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

void ReportJson::WindowFields(const Window& window) {
  Field("kind", snapshot_.rules().kinds[window.kind].name).Field("testbed", window.testbed);
  CommitField("pre_commit", window.pre);
  CommitField("post_commit", window.post);
  Array("rules_entries", window.suspected, [&](const SuspectedConfound& one) { Value(RulesEntry(snapshot_, one)); });
}

void ReportJson::WriteWindow(const Window& window, PrNumber own) {
  BeginObject();
  WindowFields(window);
  Field("co_merged", Without(window.pulls, own)).Field("other_commits", window.other_commits).EndObject();
}

size_t ReportJson::IndexOfWindow(const Assessment& assessment, const Window& window) {
  std::string text;
  ReportJson json(text, snapshot_);
  json.BeginObject();
  json.WindowFields(window);
  json.Field("group", groups_.IndexOf(assessment, window)).EndObject();
  return window_indexes_.try_emplace(std::move(text), window_indexes_.size()).first->second;
}

void ReportJson::WindowsField(const Assessment& assessment) {
  const std::vector<Window>& windows = assessment.adjacent->windows;
  if (compact_) {
    Array("window_indexes", windows, [&](const Window& window) { Value(IndexOfWindow(assessment, window)); });
  } else {
    Array("windows", windows, [&](const Window& window) { WriteWindow(window, assessment.pull->number); });
  }
}

void ReportJson::OthersFields(const Assessment& assessment) {
  Key(compact_ ? "shared_with_group" : "shared_with");
  if (!assessment.blame) {
    Null();
  } else if (compact_) {
    Value(groups_.IndexOf(assessment, assessment.sharers.All()));
  } else {
    BeginObject();
    LandedFields(assessment.sharers.Listed());
    EndObject();
  }
  if (compact_) {
    Field("co_merged_group", groups_.IndexOf(assessment, assessment.co_merged.All()));
    Field("likely_group", groups_.IndexOfLikely(assessment));
  } else {
    Field("co_merged", assessment.co_merged.Pulls()).Field("likely", assessment.adjacent->likely);
  }
}

void ReportJson::SharedFields() {
  if (!compact_) return;
  std::vector<std::string_view> windows(window_indexes_.size());
  for (const auto& [text, index] : window_indexes_) windows[index] = text;
  Array("windows", windows, [&](std::string_view text) { Raw(text); });
  Array("groups", groups_.All(), [&](const PullGroups::Group* group) {
    BeginObject().Field("pulls", group->first).Field("other_commits", group->second).EndObject();
  });
}

void ReportJson::PullWarningsField(const Assessment& assessment) {
  if (described_ != assessment.adjacent) {
    described_ = assessment.adjacent;
    described_caveats_ = DescribeCaveats(snapshot_, described_->caveats);
  }
  Key("warnings").BeginArray();
  for (const std::string& sentence : described_caveats_) Value(sentence);
  for (const std::string& sentence : DescribeCaveats(snapshot_, assessment.own_caveats)) Value(sentence);
  EndArray();
}

void ReportJson::WritePull(const Assessment& assessment, Detail detail) {
  BeginObject();
  PullFields(assessment, detail);
  EndObject();
}

void ReportJson::PullFields(const Assessment& assessment, Detail detail) {
  const PlacedPull& pull = *assessment.pull;
  Field("pr", pull.number).Field("title", pull.title);
  Field("merged_at", IfKnown(pull.merged_at ? FormatTime(*pull.merged_at) : ""));
  Field("merge_commit", IfKnown(pull.Mapped() ? pull.location.commit->id : pull.merge_commit));
  Field("verdict", Name(assessment.verdict))
      .Field("final", assessment.final)
      .Field("attribution", NameIfAny(assessment.attribution));
  Field("state", pull.Merged() ? "merged" : "open")
      .Field("alarm", assessment.alarm)
      .Field("cleared", NameIfAny(assessment.cleared));
  Field("reverted_by", assessment.revert ? assessment.revert->by : std::nullopt);
  CommitField("revert_commit", assessment.revert ? std::optional(assessment.revert->place) : std::nullopt);
  Array("regressions", assessment.regressions, [&](const auto& one) { Value(one->id); });
  Field("blame", NameIfAny(assessment.blame)).Field("next_step", Name(assessment.next_step));
  OthersFields(assessment);
  Field("counters_reported", assessment.adjacent->counters_reported).Field("rules_hash", snapshot_.rules().hash);
  FailuresField(assessment.failures);
  AcknowledgementField(assessment.acknowledgement, assessment.alarm ? nullptr : assessment.LeadingRegression());
  Key("adjacent").BeginObject();
  WindowsField(assessment);
  if (detail == Detail::kFull) RowsField("rows", assessment.adjacent->rows);
  if (detail == Detail::kFull) Field("rows_left_out", assessment.adjacent->rows_left_out);
  EndObject().Key("isolated").BeginObject();
  Field("head_commit",
        IfKnown(assessment.isolated.own_run == nullptr ? std::string_view() : assessment.isolated.own_run->commit));
  const bool measured = assessment.isolated.own_run != nullptr;
  Field("against", NameIfAny(measured ? std::optional(assessment.isolated.against) : std::nullopt));
  Field("baseline_commit", IfKnown(assessment.isolated.baseline_commit));
  if (detail == Detail::kFull) Array("rows", assessment.isolated.rows, [&](const Row& row) { WritePoolRow(row); });
  EndObject();
  PullWarningsField(assessment);
}

}  // namespace nightjar
