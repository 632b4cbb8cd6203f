#include "report/present/standing_view.h"

#include <algorithm>

#include "base/markdown.h"
#include "report/present/tone.h"

namespace nightjar {
namespace {

std::string IssueLink(const ReportContext& context, const Regression& regression) {
  const std::optional<int> number = context.issue_of ? context.issue_of(regression) : std::nullopt;
  return number ? context.links.Issue(*number) : "";
}

// A list of one with "who" and "why", if anyone has said so of the PR.
void SetWord(const Snapshot& snapshot, PrNumber pr, TriageDecision::Kind kind, const std::string& key, View& view) {
  const auto found = std::ranges::find_if(snapshot.decisions(),
                                          [&](const TriageDecision& one) { return one.kind == kind && one.pr == pr; });
  if (found == snapshot.decisions().end()) return;
  view.List(key, {View().Set("who", Code(found->who)).Set("why", Code(found->why))});
}

void SetClearance(const Snapshot& snapshot, const Assessment& assessment, View& view) {
  if (!assessment.cleared) return;
  view.Flag("is_cleared", true).Flag(FlagName("cleared_", Name(*assessment.cleared)), true);
  const Regression* regression = assessment.LeadingRegression();
  view.Flag("landed_before_step", regression != nullptr && assessment.pull->place() <= regression->pre);
  SetWord(snapshot, assessment.pull->number, TriageDecision::Kind::kNotMine, "not_mine", view);
}

void SetFixes(const ReportContext& context, const Presenter& show, const Assessment& assessment, View& view) {
  show.SetList(view, "fixes", context.assessor.FixesOf(*assessment.pull), [&](const auto& regression) {
    View item = show.OfRegression(*regression);
    show.SetSparkline(item, regression->rows.front(), regression->recovery->post);
    return item.Set("issue", IssueLink(context, *regression));
  });
}

void SetEpisodes(const ReportContext& context, const Presenter& show, const Assessment& assessment, View& view) {
  if (assessment.zero_again != nullptr) view.List("zero_again", {show.OfEnd(*assessment.zero_again)});
  std::string links;
  for (const auto& episode : assessment.episodes) {
    const std::optional<int> number = context.issue_of_failure ? context.issue_of_failure(*episode) : std::nullopt;
    if (number) links += (links.empty() ? "" : ", ") + context.links.Issue(*number);
  }
  view.Set("failure_issues", links);
}

}  // namespace

void SetStanding(const ReportContext& context, const Presenter& show, const Assessment& assessment, View& view) {
  view.Flag("calm", IsCalm(assessment)).Flag("among_suspects", IsAmongSuspects(assessment));
  view.Flag("alarm_withdrawn", context.alarm_withdrawn && !assessment.alarm);
  view.Set("reverted_by", assessment.revert ? show.RevertLink(*assessment.revert) : "");
  SetFixes(context, show, assessment, view);
  SetEpisodes(context, show, assessment, view);
  SetClearance(show.snapshot, assessment, view);
  const Regression* regression = assessment.LeadingRegression();
  if (regression == nullptr) return;
  view.List("regression", {show.OfRegression(*regression)}).Set("issue", IssueLink(context, *regression));
  view.Flag("may_disown", context.takes_commands && assessment.own_lead.empty() && assessment.blame != Blame::kLikely &&
                              regression->named.empty());
  if (regression->named_by == NamedBy::kPerson) {
    SetWord(show.snapshot, assessment.pull->number, TriageDecision::Kind::kBlame, "blamed", view);
  }
  if (const std::optional<Recovery>& recovery = regression->recovery) {
    view.Set("fix", show.FixLinks(*recovery));
    view.Flag("ended_by_own_revert", !assessment.cleared && recovery->revert && recovery->revert == assessment.revert);
  }
}

}  // namespace nightjar
