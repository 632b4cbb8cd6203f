#include <fmt/format.h>

#include <limits>
#include <set>
#include <utility>

#include "analysis/assess/bisection.h"
#include "analysis/assess/triage.h"
#include "analysis/compare/caveats.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

using PullList = std::vector<const PlacedPull*>;

// Every PR of the branch if `numbers` is empty.
PullList PullsNumbered(AnswerContext& context, const std::vector<int>& numbers) {
  PullList pulls;
  pulls.reserve(numbers.size());
  for (const int number : numbers) pulls.push_back(context.verdicts.For(number, Detail::kSummary).pull);
  if (!numbers.empty()) return pulls;
  for (const auto& [number, pull] : context.project().pulls().All()) {
    if (context.project().Concerns(pull)) pulls.push_back(&pull);
  }
  return pulls;
}

TsvWriter& PullCells(TsvWriter& tsv, const PullVerdict& result) {
  tsv.Number(result.pull->number)
      .Text(result.pull->title)
      .Text(Name(result.verdict))
      .Text(result.final ? "true" : "false");
  return tsv.Text(result.attribution ? Name(*result.attribution) : "");
}

// One line for each failure and row. The PRs that a line shows are those that share its own delta.
void WritePullLines(TsvWriter& tsv, const Project& project, const PullVerdict& result) {
  const Catalog& catalog = project.catalog();
  const auto commit = [&](int place) { return place < 0 ? std::string_view() : project.CommitAt(place); };
  for (const Failure& failure : result.failures) {
    PullCells(tsv, result)
        .Numbers(result.co_merged)
        .Text("")
        .Text("counter")
        .FailureCells(failure, catalog[failure.series]);
    tsv.Text("").Text("").Text(failure.commit).EndLine();
  }
  for (const Row& row : result.adjacent->rows) {
    const Window* window = result.adjacent->WindowOf(row, catalog);
    PullCells(tsv, result).Numbers(window ? Without(window->pulls, result.pull->number) : result.co_merged);
    tsv.Number(window ? std::optional<double>(window->other_commits) : std::nullopt).Text("adjacent");
    tsv.RowCells(row, catalog[row.series]).Text(BaselineKind(project, row));
    tsv.Text(commit(row.pre_place)).Text(commit(row.post_place)).EndLine();
  }
  for (const Row& row : result.isolated.rows) {
    PullCells(tsv, result).Numbers(result.co_merged).Text("").Text("isolated").RowCells(row, catalog[row.series]);
    tsv.Text("").Text("").Text(result.isolated.head->commit).Number(row.pool_size).EndLine();
  }
  if (result.failures.empty() && result.adjacent->rows.empty() && result.isolated.rows.empty()) {
    PullCells(tsv, result).Numbers(result.co_merged).EndLine();
  }
}

// What is left of a verdict for --fail-on. As in the gate, an acknowledgement does not end the wait for a nightly.
Verdict Unaccepted(const Project& project, const PullVerdict& result) {
  if (StandingAcknowledgement(project, result) == nullptr) return result.verdict;
  return result.final || result.verdict == Verdict::kUnmapped ? Verdict::kClean : Verdict::kPending;
}

Outcome WritePulls(AnswerContext& context, const PullList& pulls, Detail detail) {
  const Project& project = context.project();
  Outcome outcome{.warnings = project.Warnings()};
  const auto each = [&](const auto& write) {
    for (const PlacedPull* pull : pulls) {
      const PullVerdict result = context.verdicts.For(*pull, detail);
      if (result.verdict > outcome.worst) outcome.worst = std::max(outcome.worst, Unaccepted(project, result));
      write(result);
      if (context.flush) context.flush(context.out);
    }
  };
  if (context.format == Format::kJson) {
    ReportJson json(context.out, project);
    json.BeginObject().Key("pulls").BeginArray();
    each([&](const PullVerdict& result) { json.WritePull(result, detail); });
    json.EndArray().Field("warnings", std::exchange(outcome.warnings, {}));
    json.RulesField();
    json.EndObject();
  } else if (context.format == Format::kTsv && detail == Detail::kFull) {
    TsvWriter tsv(context.out, "pr title verdict final attribution co_merged other_commits method " + kRowColumns +
                                   " baseline_kind pre_commit post_commit pool_size");
    each([&](const PullVerdict& result) { WritePullLines(tsv, project, result); });
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out, "pr title verdict final attribution co_merged likely failures");
    each([&](const PullVerdict& result) {
      PullCells(tsv, result).Numbers(result.co_merged).Numbers(result.likely).Number(result.failures.size()).EndLine();
    });
  } else if (detail == Detail::kFull && !pulls.empty()) {
    each([&](const PullVerdict& result) {
      if (pulls.size() > 1) {
        context.out += fmt::format("## PR {}: {}\n\n", result.pull->number, Code(result.pull->title));
      }
      context.out += RenderComment(context, result) + (result.pull == pulls.back() ? "" : "\n");
    });
  } else {
    std::vector<PullVerdict> results;
    each([&](const PullVerdict& result) { results.push_back(result); });
    View view;
    Presenter{project, context.links}.SetPullTable(view, results);
    context.out += context.templates.Render("pulls.md", view);
  }
  return outcome;
}

std::set<Verdict> WantedVerdicts(const Query& query) {
  std::set<Verdict> wanted;
  const std::string names = query.Text("verdict");
  for (const std::string_view name : Split(names, ',')) {
    if (name.empty()) continue;
    const auto verdict = ParseVerdict(name);
    if (!verdict) {
      throw InputError(fmt::format(
          "verdict: {} is not clean, pending, unmapped, incomplete, watch, regression or failure", Quoted(name)));
    }
    wanted.insert(*verdict);
  }
  return wanted;
}

int OnePullNumber(const Query& query) { return query.Integer("pr", 1, std::numeric_limits<int>::max()).value_or(0); }

}  // namespace

Outcome AnswerVerdicts(AnswerContext& context) {
  const Detail detail = context.query.Flag("summary") ? Detail::kSummary : Detail::kFull;
  return WritePulls(context, PullsNumbered(context, context.query.PullNumbers("pr")), detail);
}

Outcome AnswerPull(AnswerContext& context) {
  const PullVerdict result = context.verdicts.For(OnePullNumber(context.query), Detail::kFull);
  if (context.format != Format::kJson) return WritePulls(context, {result.pull}, Detail::kFull);
  ReportJson(context.out, context.project()).WritePull(result, Detail::kFull);
  return {result.verdict};
}

Outcome AnswerPullList(AnswerContext& context) {
  const std::set<Verdict> wanted = WantedVerdicts(context.query);
  const RangeBound since = context.Start("since");
  const RangeBound until = context.End("until");
  PullList pulls = PullsNumbered(context, context.query.PullNumbers("numbers"));
  std::erase_if(pulls, [&](const PlacedPull* pull) {
    return !HoldsPull(context.project(), since, until, *pull) ||
           (!wanted.empty() && !wanted.contains(context.verdicts.For(*pull, Detail::kSummary).verdict));
  });
  const auto last_page = KeepPage(context.query, pulls);
  Outcome outcome = WritePulls(context, pulls, Detail::kSummary);
  outcome.last_page = last_page;
  return outcome;
}

Outcome AnswerBisect(AnswerContext& context) {
  const Project& project = context.project();
  const PullVerdict result = context.verdicts.For(OnePullNumber(context.query), Detail::kSummary);
  const auto probe = SuggestProbe(project, *result.adjacent);
  if (context.format == Format::kJson) {
    ReportJson json(context.out, project);
    json.BeginObject().Field("pr", result.pull->number).Field("verdict", Name(result.verdict)).Key("next");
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
      tsv.Text(project.CommitAt(probe->place))
          .Text(probe->scenarios[i])
          .Number(probe->suspects)
          .Number(probe->most_runs)
          .EndLine();
    }
  } else {
    View view = Presenter::OfVerdict(result.verdict);
    view.Set("link", context.links.Pull(result.pull->number));
    if (probe) {
      view.Set("commit", Code(project.CommitAt(probe->place))).Set("scenarios", ListOfNames(probe->scenarios, 20));
      view.Count("suspects", probe->suspects)
          .Set("runs", Counted(probe->most_runs, "run"))
          .Flag("last_run", probe->most_runs == 1);
    }
    context.out += context.templates.Render("bisect.md", view);
  }
  return {};
}

}  // namespace nightjar
