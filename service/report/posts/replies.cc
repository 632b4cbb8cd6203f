#include "report/posts/replies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/review/series_patterns.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/present/presenter.h"

namespace nightjar {
namespace {

constexpr size_t kRegressionsInReply = 3;

// By Objection::Kind.
constexpr std::array kObjectionNames = {
    "unknown_command", "no_reason",           "ack_disowns",     "nothing_to_undo", "no_acknowledgement",
    "no_regression",   "several_regressions", "regression_gone", "counter_failed",  "no_pull",
    "pull_elsewhere",  "no_own_pull",         "no_series",       "bad_date",        "not_open",
    "no_workflow",     "runs_spent",          "run_refused",     "access_unknown",  "writers_only",
    "blamed",          "said_already",        "others_word"};
static_assert(kObjectionNames.size() == static_cast<size_t>(Objection::Kind::kOthersWord) + 1);

// "not-mine" as a template's name.
std::string WithUnderscores(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string GroundsOfRefusal(const ReportContext& context, const InputError& error) {
  View view;
  if (const auto* objection = dynamic_cast<const Objection*>(&error)) {
    view.Flag(objection->what(), true).Set("command", objection->command);
    view.Flag("for_" + WithUnderscores(objection->command), true);
    view.Set("ids", ListOfNames(objection->ids, objection->ids.size()));
    view.Set("pull", objection->pr ? context.links.Pull(*objection->pr) : "");
  } else if (const auto* unmatched = dynamic_cast<const PatternError*>(&error)) {
    view.Flag(unmatched->kind == PatternError::Kind::kNoSeries ? "unknown_series" : "series_undecided", true);
    view.Set("series", Code(unmatched->pattern)).Set("instead", ListOfNames(unmatched->instead));
  } else {
    return error.what();
  }
  return std::string(Trim(context.templates.Render("reply-objection.md", view)));
}

void SetRegressionsOfReply(const Links& links, const std::string& key,
                           const std::vector<LocatedRegression>& regressions, View& view) {
  std::vector<View> items;
  for (const LocatedRegression& located : regressions) {
    if (items.size() == kRegressionsInReply) break;
    items.push_back(Presenter{*located.branch.snapshot, links}.OfRegression(*located.regression));
  }
  view.Count(key + "_left_out", regressions.size() - items.size());
  view.List(key, std::move(items));
}

}  // namespace

Objection::Objection(Kind of_kind, std::string of_command, std::optional<PrNumber> of_pr,
                     std::vector<std::string> of_ids)
    : InputError(kObjectionNames.at(static_cast<size_t>(of_kind))),
      kind(of_kind),
      command(std::move(of_command)),
      ids(std::move(of_ids)),
      pr(of_pr) {}

std::string ReplyMarker(int64_t id) { return fmt::format("<!-- nightjar:reply {} -->", id); }

std::string RenderRefusal(const ReportContext& context, const InputError& error) {
  return context.templates.Render("reply.md", View().Set("why", GroundsOfRefusal(context, error)));
}

std::string RenderHelp(const Templates& templates, bool writer, bool elsewhere) {
  return templates.Render("reply-help.md", View().Flag("writer", writer).Flag("elsewhere", elsewhere));
}

std::string RenderDeed(const ReportContext& context, const TriageChange& change) {
  std::vector<PrNumber> pulls = change.reopened;
  std::vector<std::string> subjects;
  size_t series = 0;
  for (const TriageDecision& decision : change.decided.empty() ? change.withdrawn : change.decided) {
    const bool on_pull =
        decision.kind == TriageDecision::Kind::kNotMine || decision.kind == TriageDecision::Kind::kBlame;
    if (on_pull) pulls.push_back(*decision.pr);
    subjects.push_back(decision.subject);
    series += decision.changes.size();
  }
  const std::optional<Time> until = change.decided.empty() ? std::nullopt : change.decided.front().until;
  View view;
  view.Flag("did_" + WithUnderscores(change.action), true);
  view.Set("subject", Code(change.subject));
  view.Set("verdict", change.acknowledged ? std::string(Name(change.acknowledged->verdict)) : "");
  view.Flag("sized", !change.acknowledged || !change.acknowledged->changes.empty());
  view.Set("pulls", Presenter{context.snapshot(), context.links}.PullLinks(pulls));
  view.Set("number", pulls.size() == 1 ? fmt::format(" #{}", pulls.front()) : "");
  view.Set("subjects", ListOfNames(subjects)).Set("series_count", Counted(series, "series", "series"));
  view.Set("until", !until ? "" : *until % kSecondsPerDay == 0 ? FormatDate(*until) : FormatTime(*until));
  return std::string(Trim(context.templates.Render("reply-deed.md", view)));
}

std::string RenderDone(const ReportContext& context, const CommandReceipt& receipt, const GateEffect& effect,
                       bool reopens) {
  View view;
  view.Set("deed", receipt.deed).Flag("reopens", reopens);
  SetRegressionsOfReply(context.links, "regressions", effect.regressions, view);
  SetRegressionsOfReply(context.links, "others", effect.others, view);
  view.Set("gone", effect.gone == 0 ? "" : Counted(effect.gone, "open regression")).Flag("one_gone", effect.gone == 1);
  view.Flag("pull_fails", effect.pull_fails).Flag("pull_waits", effect.pull_waits);
  view.Flag("of_series", !receipt.series.empty());
  view.Flag("nothing_held", effect.regressions.empty() && effect.others.empty() && effect.gone == 0 &&
                                !effect.pull_fails && !effect.pull_waits);
  return context.templates.Render("reply-done.md", view);
}

}  // namespace nightjar
