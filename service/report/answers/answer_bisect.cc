#include "analysis/regress/bisection.h"
#include "analysis/regress/rerun.h"
#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

void WriteNextProbe(ReportJson& json, const NextProbe& probe) {
  json.BeginObject();
  json.CommitField("commit", probe.place);
  json.CommitField("pre_commit", probe.pre);
  json.CommitField("post_commit", probe.post);
  json.Field("scenarios", probe.scenarios).Field("suspects", probe.suspects).Field("most_runs", probe.most_runs);
  if (probe.runs_so_far > 0) json.Field("runs_so_far", probe.runs_so_far);
  json.EndObject();
}

void WriteBisectionJson(AnswerContext& context, const Assessment& assessment, const std::optional<NextProbe>& probe,
                        const std::vector<WindowRerun>& reruns) {
  ReportJson json(context.out, context.snapshot());
  json.BeginObject().Field("pr", assessment.pull->number).Field("verdict", Name(assessment.verdict)).Key("next");
  if (probe) {
    WriteNextProbe(json, *probe);
  } else {
    json.Null();
  }
  json.Array("reruns", reruns, [&](const WindowRerun& rerun) {
    json.BeginObject();
    json.CommitField("pre_commit", rerun.pre);
    json.CommitField("post_commit", rerun.post);
    json.Field("scenarios", rerun.scenarios).EndObject();
  });
  json.EndObject();
}

void WriteProbeTsv(AnswerContext& context, const std::optional<NextProbe>& probe) {
  TsvWriter tsv(context.out, "commit scenario suspects most_runs");
  if (!probe) return;
  for (const std::string& scenario : probe->scenarios) {
    tsv.Text(context.snapshot().CommitAt(probe->place)).Text(scenario);
    tsv.Number(probe->suspects).Number(probe->most_runs).EndLine();
  }
}

View BisectionView(AnswerContext& context, const Assessment& assessment, const std::optional<NextProbe>& probe,
                   const std::vector<WindowRerun>& reruns) {
  constexpr size_t kMostScenarios = 20;
  const auto commit_at = [&](Place place) { return Code(context.snapshot().CommitAt(place)); };
  View view = Presenter::OfVerdict(assessment.verdict);
  view.Flag("acknowledged", assessment.acknowledgement != nullptr)
      .Set("link", context.links.Pull(assessment.pull->number));
  if (probe) {
    view.Set("commit", commit_at(probe->place)).Set("scenarios", ListOfNames(probe->scenarios, kMostScenarios));
    Presenter::SetProbe(view, *probe);
  }
  std::vector<View> items;
  for (const WindowRerun& rerun : reruns) {
    View& item = items.emplace_back();
    item.Set("pre", commit_at(rerun.pre)).Set("post", commit_at(rerun.post));
    item.Set("scenarios", ListOfNames(rerun.scenarios, kMostScenarios));
  }
  view.List("reruns", std::move(items));
  return view;
}

}  // namespace

Outcome AnswerBisect(AnswerContext& context) {
  const Assessment assessment =
      context.assessor.Assess(context.query.Pull("pr").value_or(PrNumber()), Detail::kSummary);
  const std::optional<NextProbe>& probe = context.assessor.ProbeFor(assessment);
  const std::vector<WindowRerun> reruns = SuggestReruns(context.snapshot(), *assessment.adjacent);
  if (context.format == Format::kJson) {
    WriteBisectionJson(context, assessment, probe, reruns);
  } else if (context.format == Format::kTsv) {
    WriteProbeTsv(context, probe);
  } else {
    context.out += context.templates.Render("bisect.md", BisectionView(context, assessment, probe, reruns));
  }
  return {};
}

}  // namespace nightjar
