#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

void WriteRangeRow(ReportJson& json, const Project& project, const RangeReport& report, const Row& row) {
  json.BeginObject();
  json.SeriesFields(row.series);
  json.Field("baseline", row.pre).Field("current", row.post);
  json.JudgementFields(row);
  const auto [first, last] =
      row.compared ? RangeEnds(project, report.nightlies, row.series) : std::pair<std::vector<int>, std::vector<int>>();
  const auto commit = [&](int place) { json.Value(project.CommitAt(place)); };
  json.Array("baseline_commits", first, commit).Array("current_commits", last, commit).EndObject();
}

void WriteRangeJson(AnswerContext& context, const RangeReport& report) {
  ReportJson json(context.out, context.project());
  json.BeginObject().Field("gate", Name(report.gate)).Field("reasons", report.reasons);
  json.Field("from", report.from.label)
      .Field("to", IfKnown(report.to.label))
      .Field("nightlies", report.nightlies.size());
  json.Field("counters_reported", report.counters_reported);
  json.FailuresField(report.failures);
  json.Array("pulls", report.pulls, [&](const PullVerdict& result) { json.WritePull(result, Detail::kSummary); });
  json.Array("rows", report.rows, [&](const Row& row) { WriteRangeRow(json, context.project(), report, row); });
  json.RegressionsField("regressions", report.regressions);
  json.DriftsField(report.drifts);
  json.Field("warnings", report.warnings);
  json.RulesField();
  json.EndObject();
}

// One table: each line says which part of the report it belongs to, and repeats the gate.
void WriteRangeTsv(AnswerContext& context, const RangeReport& report) {
  const Catalog& catalog = context.project().catalog();
  TsvWriter tsv(context.out, "gate part text pr verdict attribution co_merged " + kRowColumns + " commit");
  const auto line = [&](std::string_view part, std::string_view text) -> TsvWriter& {
    return tsv.Text(Name(report.gate)).Text(part).Text(text);
  };
  const auto series_line = [&](std::string_view part) -> TsvWriter& {
    return line(part, "").Text("").Text("").Text("").Text("");
  };
  line("gate", "").EndLine();
  for (const std::string& reason : report.reasons) line("reason", reason).EndLine();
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
  for (const PullVerdict& result : report.pulls) {
    line("pull", result.pull->title).Number(result.pull->number).Text(Name(result.verdict));
    tsv.Text(result.attribution ? Name(*result.attribution) : "").Numbers(result.co_merged).EndLine();
  }
  for (const std::string& warning : report.warnings) line("warning", warning).EndLine();
}

void SetBackends(const Presenter& show, const RangeReport& report, View& view) {
  const Catalog& catalog = show.project.catalog();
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

View RangeView(const Presenter& show, RangeReport report) {
  const auto label = [&](const RangeBound& bound) {
    if (bound.label.empty()) return Code(show.project.branch());
    std::string name = Code(bound.label.size() == 40 ? ShortCommit(bound.label) : bound.label);
    if (bound.forked) name += fmt::format(" (branched at {})", Code(ShortCommit(show.project.CommitAt(bound.place))));
    return name;
  };
  View view;
  view.Set("gate", std::string(Name(report.gate))).Flag(fmt::format("is_{}", Name(report.gate)), true);
  view.Set("from", label(report.from)).Set("to", label(report.to)).Set("branch", Code(show.project.branch()));
  view.Set("nightly_count", Counted(report.nightlies.size(), "nightly", "nightlies"))
      .Set("pull_count", Counted(report.pulls.size(), "PR"));
  show.SetList(view, "reasons", report.reasons, [](const std::string& text) { return View().Set("text", text); });
  view.Set("unowned", ListOfNames(report.unowned, 2));
  view.Set("first_reason", report.reasons.empty() ? "" : report.reasons.front());
  view.Set("other_reasons", report.reasons.size() < 2 ? "" : Counted(report.reasons.size() - 1, "more reason"));
  view.Flag("counters_reported", report.counters_reported)
      .Set("median_of", std::to_string(show.project.rules().range_median_of));
  view.Set("page_url", show.links.Page(fmt::format("page=range&from={}&to={}", UrlEncode(report.from.label),
                                                   UrlEncode(report.to.label))));
  constexpr std::array kTallyWords = {"clean",    "pending",           "unmapped",      "incomplete",
                                      "to watch", "with a regression", "with a failure"};
  std::map<Verdict, int, std::greater<>> counts;
  for (const PullVerdict& result : report.pulls) ++counts[result.verdict];
  std::vector<std::string> tally;
  tally.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    tally.push_back(fmt::format("{} {}", count, kTallyWords[static_cast<size_t>(verdict)]));
  }
  view.Set("pull_tally", fmt::format("{}", fmt::join(tally, ", ")));
  std::stable_sort(report.pulls.begin(), report.pulls.end(),
                   [](const auto& a, const auto& b) { return a.verdict > b.verdict; });
  show.SetPullTable(view, report.pulls);
  show.SetFailures(view, report.failures);
  SetBackends(show, report, view);
  show.SetRegressions(view, "regressions", report.regressions);
  const size_t accepted = std::ranges::count(report.regressions, TriageState::kAcknowledged, &Regression::state);
  view.Set("acknowledged_count", accepted == 0 ? "" : Counted(accepted, "acknowledged regression"));
  show.SetDrifts(view, report.drifts);
  show.SetCaveats(view, report.warnings);
  return view;
}

Verdict WorstOfRange(const Project& project, const RangeReport& report) {
  const auto failed = [](const PullVerdict& result) { return result.verdict == Verdict::kFailure; };
  if (!report.failures.empty() || std::any_of(report.pulls.begin(), report.pulls.end(), failed)) {
    return Verdict::kFailure;
  }
  if (report.gate == Gate::kBlock) return Verdict::kRegression;
  const auto watched = [&](const PullVerdict& result) {
    return result.verdict == Verdict::kWatch && StandingAcknowledgement(project, result) == nullptr;
  };
  if (std::any_of(report.pulls.begin(), report.pulls.end(), watched) ||
      std::any_of(report.rows.begin(), report.rows.end(), [](const Row& row) { return IsFlagged(row.status); })) {
    return Verdict::kWatch;
  }
  return report.gate == Gate::kWait ? Verdict::kIncomplete : Verdict::kClean;
}

std::vector<Regression> WantedRegressions(AnswerContext& context) {
  const Project& project = context.project();
  const std::string state = context.query.Text("state");
  if (!state.empty() && state != "open" && state != "acknowledged" && state != "recovered") {
    throw InputError(fmt::format("state: {} is not open, acknowledged or recovered", Quoted(state)));
  }
  const RangeBound since = context.Start("since");
  const RangeBound until = context.End("until");
  std::vector<PullVerdict> regressed;
  for (const auto& [number, pull] : project.pulls().All()) {
    if (!HoldsPull(project, since, until, pull)) continue;
    PullVerdict result = context.verdicts.For(pull, Detail::kSummary);
    if (result.verdict >= Verdict::kRegression) regressed.push_back(std::move(result));
  }
  std::vector<Regression> regressions = FindRegressions(context.verdicts, regressed, project.line().Size());
  std::erase_if(regressions, [&](const Regression& one) { return !state.empty() && Name(one.state) != state; });
  return regressions;
}

}  // namespace

Outcome AnswerRange(AnswerContext& context) {
  constexpr size_t kShortItems = 3;
  const std::string length = context.query.Text("length").empty() ? "full" : context.query.Text("length");
  if (length != "full" && length != "short" && length != "line") {
    throw InputError(fmt::format("length: {} is not full, short or line", Quoted(length)));
  }
  const RangeReport report =
      JudgeRange(context.verdicts, context.Start("from"), context.End("to"), context.query.Flag("fault"));
  if (context.format == Format::kJson) {
    WriteRangeJson(context, report);
  } else if (context.format == Format::kTsv) {
    WriteRangeTsv(context, report);
  } else {
    Presenter show{context.project(), context.links};
    if (length != "full") show.most = kShortItems;
    context.out += context.templates.Render("range-" + length + ".md", RangeView(show, report));
  }
  return {WorstOfRange(context.project(), report), report.gate};
}

Outcome AnswerRegressions(AnswerContext& context) {
  const Project& project = context.project();
  std::vector<Regression> regressions = WantedRegressions(context);
  const bool open = std::any_of(regressions.begin(), regressions.end(),
                                [](const auto& one) { return one.state == TriageState::kOpen; });
  Outcome outcome{.worst = open ? Verdict::kRegression : Verdict::kClean,
                  .last_page = KeepPage(context.query, regressions)};
  if (context.format == Format::kJson) {
    ReportJson json(context.out, project);
    json.BeginObject();
    json.RegressionsField("regressions", regressions);
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "state post_commit pulls other_commits likely who why " + kRowColumns);
    for (const Regression& one : regressions) {
      for (const Row& row : one.rows) {
        tsv.Text(Name(one.state)).Text(one.own_run ? "" : project.CommitAt(one.post)).Numbers(one.landed.pulls);
        tsv.Number(one.landed.other_commits).Numbers(one.likely);
        tsv.Text(one.acknowledgement ? one.acknowledgement->who : "")
            .Text(one.acknowledgement ? one.acknowledgement->why : "");
        tsv.RowCells(row, project.catalog()[row.series]).EndLine();
      }
    }
  } else {
    View view;
    Presenter{project, context.links}.SetRegressions(view, "regressions", regressions);
    context.out += context.templates.Render("regressions.md", view);
  }
  return outcome;
}

}  // namespace nightjar
