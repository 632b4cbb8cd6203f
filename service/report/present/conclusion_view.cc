#include "report/present/conclusion_view.h"

#include "base/markdown.h"
#include "base/text.h"
#include "report/present/quantities.h"
#include "report/present/tone.h"

namespace nightjar {
namespace {

// The names that the templates of release 0.1 work the advice out from. Users' copies of those still read them.
void SetReleasedNames(const Assessment& assessment, View& view) {
  const auto attribution =
      assessment.attribution && assessment.own_run_leads ? Attribution::kLikely : assessment.attribution;
  if (attribution) view.Flag(std::string(Name(*attribution)), true);
  const bool attributed = attribution == Attribution::kSole || attribution == Attribution::kLikely;
  view.Flag("yours", attributed && !IsCalm(assessment) && !assessment.revert_awaited);
  view.Flag("all_confounded", assessment.blame == Blame::kHarness);
  view.Flag("all_recovered", assessment.blame == Blame::kRecovered || assessment.next_step == NextStep::kRecovered);
  view.Flag("all_harness_changed", assessment.harness_suspected).Flag("all_unconfirmed", assessment.unconfirmed);
  view.Flag("own_open", assessment.own_regression_open);
  view.Flag("own_contradicted", assessment.own_run_leads == OwnRunLeads::kNightliesClean);
  view.Flag("only_own_run", assessment.own_run_leads && assessment.adjacent->flagged.empty());
  view.Flag("nothing_banded", assessment.adjacent->nothing_banded);
  if (assessment.verdict != Verdict::kFailure) return;
  view.Flag("failure_preexisting", assessment.blame == Blame::kEarlierChange);
  view.Flag("failure_later", assessment.blame == Blame::kLaterChange);
  view.Flag("failure_own", assessment.blame == Blame::kOwnRun);
  view.Flag("failure_new", assessment.blame == Blame::kSole || assessment.blame == Blame::kJoint);
  view.Set("failure_shared_with", Presenter::CountOthers(assessment.sharers));
}

void SetAcknowledgement(const Presenter& show, const Assessment& assessment, View& view) {
  constexpr size_t kMostReasonBytes = 500;
  const Acknowledgement* one = assessment.acknowledgement;
  const auto set = [&](const auto& word, const std::string& on) {
    View item;
    item.Set("who", Code(word.who)).Set("why", Code(word.why, kMostReasonBytes)).Set("on", on);
    view.List("acknowledged", {item});
  };
  const Regression* regression = assessment.LeadingRegression();
  if (one == nullptr && assessment.next_step == NextStep::kAcknowledged && regression != nullptr) {
    if (regression->decision != nullptr) set(*regression->decision, "");
    one = regression->acknowledgement;
  }
  if (one != nullptr) set(*one, one->pr == assessment.pull->number ? "" : show.links.Pull(one->pr));
}

void SetWait(const Presenter& show, const Assessment& assessment, View& view) {
  if (!assessment.AwaitsEvidence()) return;
  const Wait& wait = *assessment.adjacent->wait;
  view.Set("awaited_nightlies", Counted(wait.nightlies, "more nightly", "more nightlies"));
  if (wait.faded_nights == 0) return;
  view.Count("faded_nights", wait.faded_nights).Set("record_nights", Counted(wait.record_nights, "night"));
  view.Set("budget", FormatValue(show.snapshot.rules().learned.false_alarm_pct, "%"));
}

}  // namespace

void SetConclusion(const Presenter& show, const Assessment& assessment, View& view) {
  view.Flag(FlagName("next_", Name(assessment.next_step)), true);
  if (assessment.blame) view.Flag(FlagName("blame_", Name(*assessment.blame)), true);
  view.Flag("is_flagged", assessment.attribution.has_value());
  view.Flag("advice_on_change", assessment.next_step >= NextStep::kDismissed || IsCalm(assessment));
  view.Set("sharers", Presenter::CountOthers(assessment.sharers));
  view.Set("likely_others", show.PullLinks(assessment.LikelyOthers()));
  view.Flag("nightlies_silent", assessment.own_run_leads == OwnRunLeads::kNightliesSilent);
  view.Flag("series_unjudged", assessment.own_run_leads == OwnRunLeads::kSeriesUnjudged);
  view.Flag("nightlies_show_less", assessment.own_run_leads == OwnRunLeads::kNightliesShowLess);
  view.Flag("machine_slow", assessment.machine_slow).Flag("harness_suspected", assessment.harness_suspected);
  view.Flag("unconfirmed", assessment.unconfirmed);
  SetWait(show, assessment, view);
  SetAcknowledgement(show, assessment, view);
  SetReleasedNames(assessment, view);
}

}  // namespace nightjar
