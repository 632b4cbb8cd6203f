#include <algorithm>
#include <set>
#include <utility>

#include "analysis/compare/diff.h"
#include "analysis/history/reduction.h"
#include "base/checkpoint.h"
#include "base/error.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"
#include "report/present/summary.h"

namespace nightjar {
namespace {

void NightlyFields(ReportJson& json, const NightlySummary& summary) {
  std::set<std::string> runs;
  std::set<std::string> testbeds;
  for (const SharedRun& run : summary.nightly->runs) {
    runs.insert(NameOf(*run));
    testbeds.insert(run->testbed);
  }
  json.CommitField("commit", summary.nightly->place);
  json.CommitField("previous_commit", summary.previous);
  json.Field("time", FormatTime(summary.nightly->time)).Field("verdict", Name(summary.verdict));
  json.Field("runs", std::vector(runs.begin(), runs.end())).Field("judged", summary.judged);
  json.Field("testbeds", std::vector(testbeds.begin(), testbeds.end()));
  json.Field("counters_reported", summary.counters_reported);
  json.LandedFields(summary.landed);
  json.FailuresField(summary.failures);
  json.Key("failure_window");
  if (!summary.failures_since) {
    json.Null();
    return;
  }
  json.BeginObject();
  json.CommitField("pre_commit", summary.failures_since);
  json.LandedFields(summary.landed_with_failures);
  json.EndObject();
}

void WriteSummaryJson(AnswerContext& context, const NightlySummary& summary) {
  ReportJson json(context.out, context.snapshot());
  json.BeginObject();
  NightlyFields(json, summary);
  json.RowsField("rows", summary.moved);
  json.Array("windows", summary.windows, [&](const Window& window) {
    json.BeginObject()
        .Field("kind", context.snapshot().rules().kinds[window.kind].name)
        .Field("testbed", window.testbed);
    json.CommitField("pre_commit", window.pre);
    json.LandedFields(window);
    json.EndObject();
  });
  json.Array("missing", summary.missing, [&](SeriesId id) {
    json.BeginObject();
    json.SeriesFields(id);
    json.EndObject();
  });
  json.RegressionsField("open_regressions", summary.open);
  json.DriftsField(summary.drifts);
  json.Field("likely", summary.likely)
      .Field("warnings", DescribeCaveats(context.snapshot(), summary.caveats))
      .EndObject();
}

void WriteSummaryTsv(AnswerContext& context, const NightlySummary& summary) {
  const Catalog& catalog = context.snapshot().catalog();
  TsvWriter tsv(context.out, "verdict part " + kRowColumns + " pulls", catalog);
  const auto line = [&](std::string_view part) -> TsvWriter& { return tsv.Text(Name(summary.verdict)).Text(part); };
  line("nightly").EndLine();
  for (const Failure& failure : summary.failures) {
    line("failure")
        .FailureCells(failure, catalog[failure.series])
        .Numbers(summary.landed_with_failures.pulls)
        .EndLine();
  }
  for (const Row& row : summary.moved) {
    line("row").RowCells(row, catalog[row.series]);
    tsv.Numbers(context.snapshot().pulls().LandedBetween(row.pre_place, *row.post_place).pulls).EndLine();
  }
  for (const SeriesId id : summary.missing) line("missing").SeriesName(catalog[id]).EndLine();
}

}  // namespace

Outcome AnswerNightlies(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  std::vector<Place> places = NightliesIn(snapshot, context.Start("since"), context.End("until"));
  std::reverse(places.begin(), places.end());
  Outcome outcome{.last_page = KeepPage(context.query, places), .warnings = DescribeDataWarnings(snapshot)};
  std::vector<NightlySummary> summaries;
  summaries.reserve(places.size());
  for (const Place place : places) {
    Checkpoint();
    summaries.push_back(SummariseNightly(context.assessor, NightlyAt(snapshot, place), Detail::kSummary));
  }
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Array("nightlies", summaries, [&](const NightlySummary& summary) {
      json.BeginObject();
      NightlyFields(json, summary);
      json.EndObject();
    });
    json.Field("warnings", std::exchange(outcome.warnings, {})).EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "commit time verdict judged failures pulls other_commits");
    for (const NightlySummary& summary : summaries) {
      tsv.Text(snapshot.CommitAt(summary.nightly->place))
          .Text(FormatTime(summary.nightly->time))
          .Text(Name(summary.verdict));
      tsv.Number(summary.judged).Number(summary.failures.size()).Numbers(summary.landed.pulls);
      tsv.Number(summary.landed.other_commits).EndLine();
    }
  } else {
    const Presenter plain{snapshot, context.links};
    const Presenter show = places.empty() ? plain : plain.Between(context.assessor, places.back(), places.front());
    View view;
    show.SetList(view, "nightlies", summaries, [&](const NightlySummary& summary) {
      View item = Presenter::OfVerdict(summary.verdict);
      item.Set("nightly", show.NightlyLink(summary.nightly->place)).Set("judged", std::to_string(summary.judged));
      item.Set("pulls", show.PullLinks(summary.landed.pulls, kPullsInCell));
      return item;
    });
    context.out += context.templates.Render("nightlies.md", view);
  }
  return outcome;
}

Outcome AnswerNightly(AnswerContext& context) {
  const std::vector<Nightly>& nightlies = context.snapshot().timeline().Nightlies();
  if (nightlies.empty()) throw NotFoundError("the branch has no nightly yet");
  const Nightly& nightly = context.query.Text("commit").empty()
                               ? nightlies.back()
                               : NightlyAt(context.snapshot(), context.PlaceOf("commit"));
  const NightlySummary summary = SummariseNightly(context.assessor, nightly, Detail::kFull);
  if (context.format == Format::kJson) {
    WriteSummaryJson(context, summary);
  } else if (context.format == Format::kTsv) {
    WriteSummaryTsv(context, summary);
  } else {
    context.out += RenderSummary(context, summary, Medium::kMarkdown);
  }
  return {summary.verdict};
}

}  // namespace nightjar
