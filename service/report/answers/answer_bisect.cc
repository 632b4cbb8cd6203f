#include "analysis/assess/bisection.h"
#include "base/markdown.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {

Outcome AnswerBisect(AnswerContext& context) {
  const Snapshot& snapshot = context.snapshot();
  const Assessment assessment =
      context.assessor.Assess(context.query.Pull("pr").value_or(PrNumber()), Detail::kSummary);
  const std::optional<NextProbe>& probe = context.assessor.ProbeFor(assessment);
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot);
    json.BeginObject().Field("pr", assessment.pull->number).Field("verdict", Name(assessment.verdict)).Key("next");
    if (probe) {
      json.BeginObject();
      json.CommitField("commit", probe->place);
      json.CommitField("pre_commit", probe->pre);
      json.CommitField("post_commit", probe->post);
      json.Field("scenarios", probe->scenarios)
          .Field("suspects", probe->suspects)
          .Field("most_runs", probe->most_runs)
          .EndObject();
    } else {
      json.Null();
    }
    json.EndObject();
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "commit scenario suspects most_runs");
    for (size_t i = 0; probe && i < probe->scenarios.size(); ++i) {
      tsv.Text(snapshot.CommitAt(probe->place))
          .Text(probe->scenarios[i])
          .Number(probe->suspects)
          .Number(probe->most_runs)
          .EndLine();
    }
  } else {
    constexpr size_t kMostScenarios = 20;
    View view = Presenter::OfVerdict(assessment.verdict);
    view.Flag("acknowledged", assessment.acknowledgement != nullptr)
        .Set("link", context.links.Pull(assessment.pull->number));
    if (probe) {
      view.Set("commit", Code(snapshot.CommitAt(probe->place)))
          .Set("scenarios", ListOfNames(probe->scenarios, kMostScenarios));
      Presenter::SetProbe(view, *probe);
    }
    context.out += context.templates.Render("bisect.md", view);
  }
  return {};
}

}  // namespace nightjar
