#include <fmt/format.h>

#include "analysis/assess/explanation.h"
#include "analysis/compare/caveats.h"
#include "analysis/compare/diff.h"
#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"
#include "report/present/quantities.h"

namespace nightjar {
namespace {

// Failures, then rows under the name of their part; every line has the PRs that share it.
void WriteChangesTsv(AnswerContext& context, const Landed& landed, const std::vector<Failure>& failures,
                     std::initializer_list<std::pair<std::string_view, std::span<const Row>>> parts) {
  const Catalog& catalog = context.project().catalog();
  TsvWriter tsv(context.out, "part " + kRowColumns + " pulls other_commits commit");
  for (const Failure& failure : failures) {
    tsv.Text("failure")
        .FailureCells(failure, catalog[failure.series])
        .Numbers(landed.pulls)
        .Number(landed.other_commits);
    tsv.Text(failure.commit).EndLine();
  }
  for (const auto& [part, rows] : parts) {
    for (const Row& row : rows) {
      tsv.Text(part).RowCells(row, catalog[row.series]).Numbers(landed.pulls).Number(landed.other_commits).EndLine();
    }
  }
}

View BetweenView(const Presenter& show, int pre, int post, const Landed& landed) {
  View view;
  view.Set("pre", show.NightlyLink(pre)).Set("post", show.NightlyLink(post));
  view.Set("landed", Presenter::CountLanded(landed.pulls.size(), landed.other_commits));
  view.Flag("joint", landed.pulls.size() + landed.other_commits > 1);
  show.SetPulls(view, "pulls", landed.pulls);
  return view;
}

View DiffView(const Presenter& show, const Diff& diff) {
  const Catalog& catalog = show.project.catalog();
  View view = BetweenView(show, diff.a, diff.b, diff.landed);
  view.Flag("counters_reported", diff.counters_reported);
  show.SetFailures(view, diff.failures);
  show.SetRows(view, "moves", WorstWhere(catalog, diff.rows, [](const Row& row) { return row.Moved(); }));
  const std::vector<Row> rest =
      WorstWhere(catalog, diff.rows, [&](const Row& row) { return !row.Moved() && catalog[row.series].band; });
  show.SetRows(view, "rest", rest);
  view.Count("rest_count", rest.size());
  view.Flag("any_compared",
            std::any_of(diff.rows.begin(), diff.rows.end(), [](const Row& row) { return IsJudged(row.status); }));
  show.SetDeeper(view, diff.rows);
  show.SetCaveats(view, diff.warnings);
  return view;
}

View ExplanationView(const Presenter& show, const Explanation& explanation) {
  const Project& project = show.project;
  const Row& row = explanation.row;
  const SeriesInfo& series = project.catalog()[row.series];
  View view = BetweenView(show, row.pre_place, row.post_place, explanation.window);
  view.Set("series", Code(SeriesLabel(series))).Set("likely", show.PullLinks(explanation.likely));
  show.SetRows(view, "row", {&row, 1});
  show.SetList(view, "points", explanation.around, [&](int place) {
    View item;
    item.Set("nightly", show.NightlyLink(place))
        .Set("value", FormatValue(project.timeline()[row.series].At(place), series.Unit()));
    item.Flag("is_post", place == row.post_place);
    return item;
  });
  show.SetList(view, "confounds", explanation.confounds, [&](const Confound* confound) {
    View item;
    item.Set("change", confound->pr ? show.links.Pull(*confound->pr) : show.links.Commit(confound->commit));
    item.Set("reason", confound->reason.empty() ? "" : Code(confound->reason));
    item.Flag("applies", Explains(*confound, series, project.rules()));
    return item;
  });
  show.SetRows(view, "moves", explanation.moved_with);
  show.SetRows(view, "deeper", explanation.deeper);
  show.SetFailures(view, explanation.failures);
  show.SetCaveats(view, explanation.warnings, {&explanation.window, 1});
  return view;
}

void WriteExplanationJson(AnswerContext& context, const Explanation& explanation) {
  const Project& project = context.project();
  ReportJson json(context.out, project);
  json.BeginObject().Key("row");
  json.WriteRow(explanation.row);
  json.Array("points", explanation.around, [&](int place) {
    json.BeginObject()
        .Field("commit", project.CommitAt(place))
        .Field("time", FormatTime(project.timeline().Find(place)->time));
    json.Field("value", project.timeline()[explanation.row.series].At(place)).EndObject();
  });
  json.LandedFields(explanation.window);
  json.Field("likely", explanation.likely);
  json.ConfoundsField("confounds", explanation.confounds);
  json.RowsField("moved_with", explanation.moved_with);
  json.RowsField("deeper", explanation.deeper);
  json.FailuresField(explanation.failures);
  json.Field("warnings", explanation.warnings).EndObject();
}

}  // namespace

Outcome AnswerDiff(AnswerContext& context) {
  const Project& project = context.project();
  const int a = context.Place("a");
  const Diff diff = CompareNightlies(project, a, context.Place("b"));
  if (context.format == Format::kJson) {
    ReportJson json(context.out, project);
    json.BeginObject();
    json.CommitField("a", diff.a);
    json.CommitField("b", diff.b);
    json.RowsField("rows", diff.rows);
    json.FailuresField(diff.failures);
    json.LandedFields(diff.landed);
    json.Field("counters_reported", diff.counters_reported).Field("warnings", diff.warnings).EndObject();
  } else if (context.format == Format::kTsv) {
    WriteChangesTsv(context, diff.landed, diff.failures, {{"row", diff.rows}});
  } else {
    context.out += context.templates.Render("diff.md", DiffView({project, context.links}, diff));
  }
  Outcome outcome;
  for (const Row& row : diff.rows) {
    const bool missing = row.notes.Has(Note::kMissing) && project.catalog()[row.series].Decides();
    outcome.worst = std::max(outcome.worst, row.status == Status::kRegression ? Verdict::kRegression
                                            : row.status == Status::kWatch    ? Verdict::kWatch
                                            : missing                         ? Verdict::kIncomplete
                                                                              : Verdict::kClean);
  }
  if (!diff.failures.empty() && diff.failures.front().commit == project.CommitAt(diff.b)) {
    outcome.worst = Verdict::kFailure;
  }
  return outcome;
}

Outcome AnswerExplain(AnswerContext& context) {
  const Explanation explanation = Explain(context.verdicts, context.query.Filter(), context.Moment("at"));
  if (context.format == Format::kJson) {
    WriteExplanationJson(context, explanation);
  } else if (context.format == Format::kTsv) {
    WriteChangesTsv(
        context, explanation.window, explanation.failures,
        {{"row", {&explanation.row, 1}}, {"moved_with", explanation.moved_with}, {"deeper", explanation.deeper}});
  } else {
    context.out +=
        context.templates.Render("explain.md", ExplanationView({context.project(), context.links}, explanation));
  }
  return {};
}

}  // namespace nightjar
