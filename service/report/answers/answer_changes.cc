#include <fmt/format.h>

#include "analysis/compare/caveats.h"
#include "analysis/compare/diff.h"
#include "analysis/compare/noise.h"
#include "analysis/review/explanation.h"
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
  const Catalog& catalog = context.snapshot().catalog();
  TsvWriter tsv(context.out, "part " + kRowColumns + " pulls other_commits commit", catalog);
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

View BetweenView(const Presenter& show, Place pre, Place post, const Landed& landed) {
  View view;
  view.Set("pre", show.NightlyLink(pre)).Set("post", show.NightlyLink(post));
  view.Set("landed", Presenter::CountLanded(landed.pulls.size(), landed.other_commits));
  view.Flag("joint", landed.Changes() > 1);
  show.SetPulls(view, "pulls", landed.pulls);
  return view;
}

View DiffView(const Presenter& show, const Diff& diff) {
  const Catalog& catalog = show.snapshot.catalog();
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
  show.SetRows(view, "deeper", DeeperMovesOfFlagged(show.snapshot, diff.rows, show.most));
  show.SetCaveats(view, DescribeCaveats(show.snapshot, diff.caveats));
  return view;
}

View ExplanationView(const Presenter& show, const Explanation& explanation) {
  const Snapshot& snapshot = show.snapshot;
  const Row& row = explanation.row;
  const SeriesInfo& series = snapshot.catalog()[row.series];
  View view = BetweenView(show, *row.pre_place, *row.post_place, explanation.window);
  view.Set("series", Code(SeriesLabel(series))).Set("likely", show.PullLinks(explanation.likely));
  show.SetRows(view, "row", {&row, 1});
  show.SetList(view, "points", explanation.around, [&](Place place) {
    View item;
    item.Set("nightly", show.NightlyLink(place))
        .Set("value", FormatValue(snapshot.timeline()[row.series].At(place), series.Unit()));
    item.Flag("is_post", place == row.post_place);
    return item;
  });
  show.SetList(view, "confounds", explanation.confounds, [&](const Confound* confound) {
    View item;
    item.Set("change", confound->pr ? show.links.Pull(*confound->pr) : show.links.Commit(confound->commit));
    item.Set("reason", confound->reason.empty() ? "" : Code(confound->reason));
    item.Flag("applies", Explains(*confound, series, snapshot.rules()));
    return item;
  });
  show.SetRows(view, "moves", explanation.moved_with);
  show.SetRows(view, "deeper", explanation.deeper);
  show.SetFailures(view, explanation.failures);
  show.SetCaveats(view, DescribeCaveats(snapshot, explanation.caveats), {&explanation.window, 1});
  return view;
}

void WriteExplanationJson(AnswerContext& context, const Explanation& explanation) {
  const Snapshot& snapshot = context.snapshot();
  ReportJson json(context.out, snapshot);
  json.BeginObject().Key("row");
  json.WriteRow(explanation.row);
  json.Array("points", explanation.around, [&](Place place) {
    json.BeginObject()
        .Field("commit", snapshot.CommitAt(place))
        .Field("time", FormatTime(snapshot.timeline().Find(place)->time));
    json.Field("value", snapshot.timeline()[explanation.row.series].At(place)).EndObject();
  });
  json.LandedFields(explanation.window);
  json.Field("likely", explanation.likely);
  json.ConfoundsField("confounds", explanation.confounds);
  json.RowsField("moved_with", explanation.moved_with);
  json.RowsField("deeper", explanation.deeper);
  json.FailuresField(explanation.failures);
  json.Field("warnings", DescribeCaveats(snapshot, explanation.caveats)).EndObject();
}

}  // namespace

Outcome AnswerDiff(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const Place a = context.PlaceOf("a");
  const Diff diff = CompareNightlies(snapshot, a, context.PlaceOf("b"));
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject();
    json.CommitField("a", diff.a);
    json.CommitField("b", diff.b);
    json.RowsField("rows", diff.rows);
    json.FailuresField(diff.failures);
    json.LandedFields(diff.landed);
    json.Field("counters_reported", diff.counters_reported)
        .Field("warnings", DescribeCaveats(snapshot, diff.caveats))
        .EndObject();
  } else if (context.format == Format::kTsv) {
    WriteChangesTsv(context, diff.landed, diff.failures, {{"row", diff.rows}});
  } else {
    context.out += context.templates.Render("diff.md", DiffView({snapshot, context.links}, diff));
  }
  Outcome outcome{diff.share_testbed ? Verdict::kClean : Verdict::kIncomplete};
  for (const Row& row : diff.rows) {
    const bool missing = row.notes.Has(Note::kMissing) && snapshot.catalog()[row.series].Decides();
    outcome.worst = std::max(outcome.worst, row.status == Status::kRegression ? Verdict::kRegression
                                            : row.status == Status::kWatch    ? Verdict::kWatch
                                            : missing                         ? Verdict::kIncomplete
                                                                              : Verdict::kClean);
  }
  if (!diff.failures.empty() && diff.failures.front().commit == snapshot.CommitAt(diff.b)) {
    outcome.worst = Verdict::kFailure;
  }
  return outcome;
}

Outcome AnswerExplain(AnswerContext& context) {
  const Explanation explanation = Explain(context.assessor, context.query.Filter(), context.Moment("at"));
  if (context.format == Format::kJson) {
    WriteExplanationJson(context, explanation);
  } else if (context.format == Format::kTsv) {
    WriteChangesTsv(
        context, explanation.window, explanation.failures,
        {{"row", {&explanation.row, 1}}, {"moved_with", explanation.moved_with}, {"deeper", explanation.deeper}});
  } else {
    context.out +=
        context.templates.Render("explain.md", ExplanationView({context.snapshot(), context.links}, explanation));
  }
  return {};
}

}  // namespace nightjar
