#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/review/range_regressions.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

std::vector<std::string> RangeWarnings(const Snapshot& snapshot, const RangeReport& report) {
  std::vector<std::string> warnings = DescribeCaveats(snapshot, report.caveats);
  std::ranges::move(DescribeDataWarnings(snapshot), std::back_inserter(warnings));
  return warnings;
}

void WriteRangeRow(ReportJson& json, const Snapshot& snapshot, const RangeReport& report, const Row& row) {
  json.BeginObject();
  json.SeriesFields(row.series);
  json.Field("baseline", row.pre).Field("current", row.post);
  json.JudgementFields(row);
  const auto [first, last] = row.compared ? RangeEnds(snapshot, report.nightlies, row.series)
                                          : std::pair<std::vector<Place>, std::vector<Place>>();
  const auto commit = [&](Place place) { json.Value(snapshot.CommitAt(place)); };
  json.Array("baseline_commits", first, commit).Array("current_commits", last, commit).EndObject();
}

void WriteRangeJson(AnswerContext& context, const RangeReport& report) {
  ReportJson json(context.out, context.snapshot(), context.query.Flag("compact"));
  json.BeginObject().Field("gate", Name(report.gate)).Field("reasons", DescribeGateReasons(context.snapshot(), report));
  json.Field("from", report.from.label)
      .Field("to", IfKnown(report.to.label))
      .Field("nightlies", report.nightlies.size());
  json.Field("counters_reported", report.counters_reported);
  json.FailuresField(report.failures);
  json.Array("pulls", report.pulls, [&](const Assessment& assessment) {
    json.WritePull(assessment, Detail::kSummary);
    if (context.flush) context.flush(context.out);
  });
  json.SharedFields();
  json.Array("rows", report.rows, [&](const Row& row) { WriteRangeRow(json, context.snapshot(), report, row); });
  json.RegressionsField("regressions", report.regressions);
  json.RegressionsField("inherited", report.inherited);
  json.SilentField(report.silent);
  json.DriftsField(report.drifts);
  json.Field("warnings", RangeWarnings(context.snapshot(), report));
  json.RulesField();
  json.EndObject();
}

// One table: each line says which part of the report it belongs to, and repeats the gate.
void WriteRangeTsv(AnswerContext& context, const RangeReport& report) {
  const Snapshot& snapshot = context.snapshot();
  const Catalog& catalog = snapshot.catalog();
  TsvWriter tsv(context.out,
                "gate part text pr verdict attribution co_merged " + kRowColumns + " commit " + kConclusionColumns,
                catalog);
  tsv.SetCompact(context.query.Flag("compact"));
  const auto line = [&](std::string_view part, std::string_view text) -> TsvWriter& {
    return tsv.Text(Name(report.gate)).Text(part).Text(text);
  };
  const auto series_line = [&](std::string_view part) -> TsvWriter& {
    return line(part, "").Text("").Text("").Text("").Text("");
  };
  line("gate", "").EndLine();
  for (const std::string& reason : DescribeGateReasons(context.snapshot(), report)) line("reason", reason).EndLine();
  for (const Regression& regression : report.inherited) {
    for (const Row& row : regression.rows) {
      line("inherited", regression.id).Text("").Text("").Text("").Numbers(regression.landed.pulls);
      tsv.RowCells(row, catalog[row.series]).Text(regression.post ? snapshot.CommitAt(*regression.post) : "").EndLine();
    }
  }
  for (const SilentSeries& silent : report.silent) {
    series_line("silent").RowCells({}, catalog[silent.series]).Text(snapshot.CommitAt(silent.last)).EndLine();
  }
  for (const Failure& failure : report.failures) {
    series_line("failure").FailureCells(failure, catalog[failure.series]).Text(failure.commit).EndLine();
  }
  for (const Row& row : report.rows) series_line("row").RowCells(row, catalog[row.series]).EndLine();
  for (const SeriesDrift& drift : report.drifts) {
    series_line("drift")
        .SeriesName(catalog[drift.series])
        .Number(drift.from)
        .Number(drift.to)
        .Number(drift.change_pct)
        .EndLine();
  }
  for (const Assessment& assessment : report.pulls) {
    line("pull", assessment.pull->title).Pull(assessment.pull->number).Text(Name(assessment.verdict));
    tsv.Text(assessment.attribution ? Name(*assessment.attribution) : "")
        .OtherPulls(assessment, assessment.co_merged)
        .EndWithConclusion(assessment);
  }
  for (const std::string& warning : RangeWarnings(context.snapshot(), report)) line("warning", warning).EndLine();
}

void SetBackends(const Presenter& show, const RangeReport& report, View& view) {
  const Catalog& catalog = show.snapshot.catalog();
  std::map<std::string_view, std::vector<Row>> by_backend;
  for (const Row& row : report.rows) {
    if (IsJudged(row.status)) by_backend[catalog[row.series].backend].push_back(row);
  }
  show.SetList(view, "backends", by_backend, [&](const auto& entry) {
    const std::vector<Row> losses = FlaggedRows(catalog, entry.second);
    const std::vector<Row> gains = ImprovedRows(catalog, entry.second);
    View item;
    item.Set("backend", entry.first.empty() ? "" : Code(entry.first));
    item.Set("tally", fmt::format("{} worse, {} better, {} unchanged", losses.size(), gains.size(),
                                  entry.second.size() - losses.size() - gains.size()));
    item.Flag("any_moved", !losses.empty() || !gains.empty());
    show.SetRows(item, "losses", losses);
    show.SetRows(item, "gains", gains);
    return item;
  });
}

// What does not decide the gate, but must be seen with it.
void SetBesideGate(const Presenter& show, const RangeReport& report, View& view) {
  const auto counted = [](size_t count, std::string_view one, std::string_view many = {}) {
    return count == 0 ? "" : Counted(count, one, many);
  };
  const auto in_state = [&](TriageState state) {
    return counted(std::ranges::count(report.regressions, state, &Regression::state),
                   fmt::format("{} regression", Name(state)));
  };
  view.Set("acknowledged_count", in_state(TriageState::kAcknowledged));
  view.Set("dismissed_count", in_state(TriageState::kDismissed));
  show.SetRegressions(view, "inherited", report.inherited);
  view.Set("inherited_count", counted(report.inherited.size(), "regression"));
  std::vector<SeriesId> ids;
  ids.reserve(report.silent.size());
  for (const SilentSeries& silent : report.silent) ids.push_back(silent.series);
  view.Set("silent_count", counted(ids.size(), "series", "series"));
  view.Set("silent_names", ListOfSeries(show.snapshot.catalog(), ids));
  show.SetList(view, "silent", report.silent, [&](const SilentSeries& silent) {
    return show.OfSeries(silent.series).Set("last", show.NightlyLink(silent.last));
  });
}

View RangeView(const Presenter& show, RangeReport report) {
  const auto label = [&](const RangeBound& bound) {
    if (bound.label.empty()) return Code(show.snapshot.branch());
    std::string name = Code(bound.label.size() == 40 ? ShortCommit(bound.label) : bound.label);
    if (bound.forked) name += fmt::format(" (branched at {})", Code(ShortCommit(show.snapshot.CommitAt(*bound.place))));
    return name;
  };
  View view;
  view.Set("gate", std::string(Name(report.gate))).Flag(fmt::format("is_{}", Name(report.gate)), true);
  view.Set("from", label(report.from)).Set("to", label(report.to)).Set("branch", Code(show.snapshot.branch()));
  view.Set("nightly_count", Counted(report.nightlies.size(), "nightly", "nightlies"))
      .Set("pull_count", Counted(report.pulls.size(), "PR"));
  const std::vector<std::string> reasons = DescribeGateReasons(show.snapshot, report);
  show.SetList(view, "reasons", reasons, [](const std::string& text) { return View().Set("text", text); });
  SetBesideGate(show, report, view);
  view.Set("first_reason", reasons.empty() ? "" : reasons.front());
  view.Set("other_reasons", reasons.size() < 2 ? "" : Counted(reasons.size() - 1, "more reason"));
  view.Flag("counters_reported", report.counters_reported)
      .Set("median_of", std::to_string(show.snapshot.rules().range_median_of));
  view.Set("page_url", show.links.Page(fmt::format("page=range&from={}&to={}", UrlEncode(report.from.label),
                                                   UrlEncode(report.to.label))));
  constexpr std::array kTallyWords = {"clean",    "pending",           "unmapped",      "incomplete",
                                      "to watch", "with a regression", "with a failure"};
  std::map<Verdict, int, std::greater<>> counts;
  for (const Assessment& assessment : report.pulls) ++counts[assessment.verdict];
  std::vector<std::string> tally;
  tally.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    tally.push_back(fmt::format("{} {}", count, kTallyWords[static_cast<size_t>(verdict)]));
  }
  view.Set("pull_tally", fmt::format("{}", fmt::join(tally, ", ")));
  std::stable_sort(report.pulls.begin(), report.pulls.end(), [](const auto& a, const auto& b) {
    return std::pair(a.verdict, a.alarm) > std::pair(b.verdict, b.alarm);
  });
  show.SetPullTable(view, report.pulls);
  show.SetFailures(view, report.failures);
  SetBackends(show, report, view);
  show.SetRegressions(view, "regressions", report.regressions);
  show.SetDrifts(view, report.drifts);
  show.SetCaveats(view, RangeWarnings(show.snapshot, report));
  return view;
}

std::vector<Regression> WantedRegressions(AnswerContext& context) {
  if (const auto named = context.assessor.FindRegression(context.query.Text("id"))) return {*named};
  const std::string state = context.query.Text("state");
  if (!state.empty() && !ParseTriageState(state)) {
    throw InputError(fmt::format("state: {} is not open, acknowledged, dismissed or recovered", Quoted(state)));
  }
  std::vector<Regression> regressions = RegressionsIn(context.assessor, context.Start("since"), context.End("until"));
  std::erase_if(regressions, [&](const Regression& one) { return !state.empty() && Name(one.state) != state; });
  return regressions;
}

// One line for each row.
void WriteRegressionsTsv(AnswerContext& context, const std::vector<Regression>& regressions) {
  const Snapshot& snapshot = context.snapshot();
  TsvWriter tsv(context.out,
                "state post_commit pulls other_commits likely who why " + kRowColumns + " id suspects fixed_by",
                snapshot.catalog());
  for (const Regression& one : regressions) {
    for (const Row& row : one.rows) {
      tsv.Text(Name(one.state)).Text(one.post ? snapshot.CommitAt(*one.post) : "").Numbers(one.landed.pulls);
      tsv.Number(one.landed.other_commits).Numbers(one.likely);
      if (one.acknowledgement != nullptr) {
        tsv.Text(one.acknowledgement->who).Text(one.acknowledgement->why);
      } else {
        tsv.Text(one.decision ? one.decision->who : "").Text(one.decision ? one.decision->why : "");
      }
      tsv.RowCells(row, snapshot.catalog()[row.series]).Text(one.id).Numbers(one.suspects);
      tsv.Numbers(one.recovery ? one.recovery->fixed_by : std::vector<PrNumber>()).EndLine();
    }
  }
}

}  // namespace

Outcome AnswerRange(AnswerContext& context) {
  constexpr size_t kShortItems = 3;
  const std::string length = context.query.Text("length").empty() ? "full" : context.query.Text("length");
  if (length != "full" && length != "short" && length != "line") {
    throw InputError(fmt::format("length: {} is not full, short or line", Quoted(length)));
  }
  const RangeReport report =
      JudgeRange(context.assessor, context.Start("from"), context.End("to"), context.query.Flag("fault"));
  if (context.format == Format::kJson) {
    WriteRangeJson(context, report);
  } else if (context.format == Format::kTsv) {
    WriteRangeTsv(context, report);
  } else {
    Presenter show{context.snapshot(), context.links};
    if (length != "full") show.most = kShortItems;
    context.out += context.templates.Render("range-" + length + ".md", RangeView(show, report));
  }
  return {report.worst, report.gate};
}

Outcome AnswerRegressions(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  std::vector<Regression> regressions = WantedRegressions(context);
  const bool open = std::any_of(regressions.begin(), regressions.end(),
                                [](const auto& one) { return one.state == TriageState::kOpen; });
  Outcome outcome{.worst = open ? Verdict::kRegression : Verdict::kClean,
                  .last_page = KeepPage(context.query, regressions)};
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject();
    json.RegressionsField("regressions", regressions);
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    WriteRegressionsTsv(context, regressions);
  } else {
    View view;
    Presenter{snapshot, context.links}.SetRegressions(view, "regressions", regressions);
    context.out += context.templates.Render("regressions.md", view);
  }
  return outcome;
}

}  // namespace nightjar
