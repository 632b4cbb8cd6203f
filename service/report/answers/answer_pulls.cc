#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "analysis/compare/caveats.h"
#include "analysis/compare/counters.h"
#include "analysis/regress/triage.h"
#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "report/answers/questions.h"
#include "report/answers/tsv.h"
#include "report/present/comment.h"
#include "report/present/presenter.h"
#include "report/present/scenario_changes.h"

namespace nightjar {
namespace {

using PullList = std::vector<const PlacedPull*>;

// Every PR of the branch if `numbers` is empty.
PullList PullsNumbered(AnswerContext& context, const std::vector<PrNumber>& numbers) {
  PullList pulls;
  pulls.reserve(numbers.size());
  for (const PrNumber number : numbers) pulls.push_back(context.assessor.Assess(number, Detail::kSummary).pull);
  if (!numbers.empty()) return pulls;
  for (const PlacedPull* pull : context.snapshot().pulls().Merged()) {
    if (context.snapshot().Concerns(*pull)) pulls.push_back(pull);
  }
  return pulls;
}

// The failure counters of the nightlies from the first PR of a list through the last one's windows. One that failed
// between two of the PRs is in neither's verdict.
struct CountersSpanned {
  std::vector<Failure> failures;
  bool reported = false;
};

CountersSpanned CountersOver(AnswerContext& context, PullList pulls) {
  std::erase_if(pulls, [](const PlacedPull* pull) { return !pull->Mapped(); });
  if (pulls.empty()) return {};
  const auto [first, last] = std::ranges::minmax(pulls, {}, &PlacedPull::place);
  const Place through = context.assessor.Assess(*last, Detail::kSummary).adjacent->last_place.value_or(last->place());
  return {FailuresBetween(context.snapshot(), first->place(), through),
          CountersReported(context.snapshot(), first->place(), through)};
}

// For one line a PR: each failure goes to the last of `pulls` that its nightly contains.
std::map<PrNumber, std::string> FailuresAfterEach(const Snapshot& snapshot, const PullList& pulls,
                                                  const std::vector<Failure>& failures) {
  std::map<Place, PrNumber> by_place;
  for (const PlacedPull* pull : pulls) {
    if (pull->Mapped()) by_place[pull->place()] = pull->number;
  }
  std::map<PrNumber, std::string> texts;
  for (const Failure& failure : failures) {
    const auto next = by_place.upper_bound(*snapshot.line().Find(failure.commit).place);
    if (next == by_place.begin()) continue;
    std::string& text = texts[std::prev(next)->second];
    text += fmt::format("{}{} = {} at {}", text.empty() ? "" : "; ", SeriesLabel(snapshot.catalog()[failure.series]),
                        failure.value, ShortCommit(failure.commit));
  }
  return texts;
}

std::string RenderPullTable(AnswerContext& context, const std::vector<Assessment>& assessments,
                            const std::optional<CountersSpanned>& counters) {
  const Presenter show{context.snapshot(), context.links};
  View view;
  show.SetPullTable(view, assessments);
  if (counters && !assessments.empty()) {
    view.Flag("is_list", true).Flag("counters_reported", counters->reported);
    show.SetFailures(view, counters->failures);
    SetScenarioChanges(context.assessor, show, assessments, view);
  }
  return context.templates.Render("pulls.md", view);
}

TsvWriter& PullCells(TsvWriter& tsv, const Assessment& assessment) {
  tsv.Pull(assessment.pull->number)
      .Text(assessment.pull->title)
      .Text(Name(assessment.verdict))
      .Text(assessment.final ? "true" : "false");
  return tsv.Text(assessment.attribution ? Name(*assessment.attribution) : "");
}

// One line for each failure and row. The PRs that a line shows are those that share its own delta.
void WritePullLines(TsvWriter& tsv, const Snapshot& snapshot, const Assessment& assessment) {
  const Catalog& catalog = snapshot.catalog();
  const auto commit = [&](std::optional<Place> place) {
    return place ? snapshot.CommitAt(*place) : std::string_view();
  };
  for (const Failure& failure : assessment.failures) {
    PullCells(tsv, assessment)
        .OtherPulls(assessment, assessment.co_merged)
        .Text("")
        .Text("counter")
        .FailureCells(failure, catalog[failure.series]);
    tsv.Text("").Text("").Text(failure.commit).EndWithConclusion(assessment);
  }
  for (const Row& row : assessment.adjacent->rows) {
    const Window* window = assessment.adjacent->WindowOf(row, catalog);
    PullCells(tsv, assessment)
        .OtherPulls(assessment, window ? Others(*window, assessment.pull->number) : assessment.co_merged);
    tsv.Number(window ? std::optional<double>(window->other_commits) : std::nullopt).Text("adjacent");
    tsv.RowCells(row, catalog[row.series]).Text(BaselineKind(snapshot, row));
    tsv.Text(commit(row.pre_place)).Text(commit(row.post_place)).EndWithConclusion(assessment);
  }
  for (const Row& row : assessment.isolated.rows) {
    PullCells(tsv, assessment)
        .OtherPulls(assessment, assessment.co_merged)
        .Text("")
        .Text("isolated")
        .RowCells(row, catalog[row.series]);
    tsv.Text("").Text("").Text(assessment.isolated.own_run->commit).Number(row.pool_size).EndWithConclusion(assessment);
  }
  if (assessment.failures.empty() && assessment.adjacent->rows.empty() && assessment.isolated.rows.empty()) {
    PullCells(tsv, assessment).OtherPulls(assessment, assessment.co_merged).EndWithConclusion(assessment);
  }
}

Outcome WritePulls(AnswerContext& context, const PullList& pulls, Detail detail,
                   const std::optional<CountersSpanned>& counters = std::nullopt) {
  const Snapshot& snapshot = context.snapshot();
  const bool compact = context.query.Flag("compact");
  Outcome outcome{.warnings = DescribeDataWarnings(snapshot)};
  const auto each = [&](const auto& write) {
    for (const PlacedPull* pull : pulls) {
      const Assessment assessment = context.assessor.Assess(*pull, detail);
      outcome.worst = std::max(outcome.worst, assessment.Outstanding());
      write(assessment);
      if (context.flush) context.flush(context.out);
    }
  };
  if (context.format == Format::kJson) {
    ReportJson json(context.out, snapshot, compact);
    json.BeginObject().Key("pulls").BeginArray();
    each([&](const Assessment& assessment) { json.WritePull(assessment, detail); });
    json.EndArray();
    json.SharedFields();
    if (counters) json.FailuresField(counters->failures);
    json.Field("warnings", std::exchange(outcome.warnings, {}));
    json.RulesField();
    json.EndObject();
  } else if (context.format == Format::kTsv && detail == Detail::kFull) {
    TsvWriter tsv(context.out,
                  "pr title verdict final attribution co_merged other_commits method " + kRowColumns +
                      " baseline_kind pre_commit post_commit pool_size " + kConclusionColumns,
                  snapshot.catalog());
    tsv.SetCompact(compact);
    each([&](const Assessment& assessment) { WritePullLines(tsv, snapshot, assessment); });
  } else if (context.format == Format::kTsv) {
    TsvWriter tsv(context.out,
                  "pr title verdict final attribution co_merged likely failures failures_after " + kConclusionColumns);
    tsv.SetCompact(compact);
    auto after = FailuresAfterEach(snapshot, pulls, counters.value_or(CountersSpanned()).failures);
    each([&](const Assessment& assessment) {
      PullCells(tsv, assessment).OtherPulls(assessment, assessment.co_merged).LikelyPulls(assessment);
      tsv.Number(assessment.failures.size()).Text(after[assessment.pull->number]).EndWithConclusion(assessment);
    });
  } else if (detail == Detail::kFull && !pulls.empty()) {
    each([&](const Assessment& assessment) {
      if (pulls.size() > 1) {
        context.out += fmt::format("## PR {}: {}\n\n", assessment.pull->number, Code(assessment.pull->title));
      }
      context.out += RenderComment(context, assessment) + (assessment.pull == pulls.back() ? "" : "\n");
    });
  } else {
    std::vector<Assessment> results;
    each([&](const Assessment& assessment) { results.push_back(assessment); });
    context.out += RenderPullTable(context, results, counters);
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

}  // namespace

Outcome AnswerVerdicts(AnswerContext& context) {
  const Detail detail = context.query.Flag("summary") ? Detail::kSummary : Detail::kFull;
  return WritePulls(context, PullsNumbered(context, context.query.PullNumbers("pr")), detail);
}

Outcome AnswerPull(AnswerContext& context) {
  const Assessment assessment = context.assessor.Assess(context.query.Pull("pr").value_or(PrNumber()), Detail::kFull);
  if (context.format != Format::kJson) return WritePulls(context, {assessment.pull}, Detail::kFull);
  ReportJson json(context.out, context.snapshot());
  json.BeginObject();
  json.PullFields(assessment, Detail::kFull);
  if (context.query.Flag("words")) {
    ReportContext unlinked = context;
    unlinked.links = {};
    const CommentWords words = RenderCommentWords(unlinked, assessment);
    json.Key("words").BeginObject().Field("headline", words.headline).Field("next", words.next).EndObject();
    json.Field("branch", context.snapshot().branch());
  }
  json.EndObject();
  return {assessment.Outstanding()};
}

Outcome AnswerPullList(AnswerContext& context) {
  const std::set<Verdict> wanted = WantedVerdicts(context.query);
  const RangeBound since = context.Start("since");
  const RangeBound until = context.End("until");
  PullList pulls = PullsNumbered(context, context.query.PullNumbers("numbers"));
  std::erase_if(pulls, [&](const PlacedPull* pull) {
    return !HoldsPull(context.snapshot(), since, until, *pull) ||
           (!wanted.empty() && !wanted.contains(context.assessor.Assess(*pull, Detail::kSummary).verdict));
  });
  const bool is_list = !context.query.Text("numbers").empty() || !since.label.empty() || !until.label.empty();
  const auto counters = is_list ? std::optional(CountersOver(context, pulls)) : std::nullopt;
  const auto last_page = KeepPage(context.query, pulls);
  Outcome outcome = WritePulls(context, pulls, Detail::kSummary, counters);
  outcome.last_page = last_page;
  return outcome;
}

}  // namespace nightjar
