#include "analysis/history/history.h"

#include <algorithm>
#include <map>

#include "base/stages.h"

namespace nightjar {

History::History(std::shared_ptr<const Rules> rules, std::vector<std::string> branches, int points_ahead,
                 CloneLookups clone)
    : branches_(std::move(branches)),
      points_ahead_(points_ahead),
      common_(std::move(rules), branches_, std::move(clone)),
      inheritance_(branches_.size()) {
  for (const std::string& name : branches_) drafts_.push_back({{name, CopyOnWrite(Timeline(points_ahead_))}});
}

void History::ForgetStoredFacts() {
  CommonFacts empty(common_.rules, branches_, common_.clone);
  empty.assesses_open_pulls = common_.assesses_open_pulls;
  common_ = std::move(empty);
  heads_ = {};
  ledger_ = {};
  inheritance_ = Inheritance(branches_.size());
  for (Draft& draft : drafts_) {
    draft = {.facts = {draft.facts.name, CopyOnWrite(Timeline(points_ahead_)), draft.facts.line},
             .changed_from = Place(0),
             .reverts_stale_from = Place(0)};
  }
}

void History::Advance(size_t branch, LineUpdate update) {
  if (!update.rewritten && update.steps.empty()) return;
  Draft& draft = drafts_[branch];
  BranchFacts& facts = draft.facts;
  inheritance_.LineGrew(branch);
  if (update.rewritten) {
    // Which commits the branches share may have changed for any of them.
    inheritance_.StartOver();
    for (Draft& one : drafts_) {
      if (&one != &draft && !one.facts.timeline->Inherits()) continue;
      one.facts.timeline.Edit().Unplace();
      one.timeline_stale = true;
      one.changed_from = Place(0);
    }
  }
  if (update.rewritten || !facts.pulls->Unmapped().empty()) facts.pulls.Edit().LineChanged(update.rewritten);
  draft.timeline_stale = draft.timeline_stale || !facts.timeline->Unplaced().empty();
  KeepFirst(draft.reverts_stale_from, update.rewritten ? Place(0) : facts.line->End());
  facts.line.Edit().Apply(std::move(update));
}

void History::AddPull(PullRequest pull) {
  heads_.Note(pull.number);
  ledger_.PullChanged(pull);
  if (common_.pr_runs->HasRunsWithoutTime()) common_.pr_runs.Edit().PullsChanged();
  for (size_t branch = 1; branch < drafts_.size(); ++branch) drafts_[branch].facts.pulls.Edit().Add(pull);
  drafts_.front().facts.pulls.Edit().Add(std::move(pull));
}

History::Target History::TargetOf(const Series& series) {
  // Most uploads bring no new series, and must not copy the catalog.
  const auto known = catalog().FindUnchanged(series);
  const SeriesId id = known ? *known : common_.catalog.Edit().Intern(series);
  if (!known) ledger_.NightliesChanged();
  return {id, catalog()[id].DivisorFor(series.unit)};
}

void History::RestateSeries(const std::vector<Series>& in_force) {
  common_.catalog.Edit().Restate(in_force);
  ledger_.NightliesChanged();
}

void History::AddResults(Results results, bool all_pr_runs) {
  const StageTimer timer(Stage::kMap);
  // A testbed gets only the series that it has measured.
  std::map<std::string, std::vector<std::optional<Target>>> targets_by_testbed;
  std::vector<Run> pr_runs;
  for (Run& run : results.runs) {
    if (run.samples.empty()) continue;
    if (run.id.empty() && !run.time) run.id = RunName(run, results.series);
    if (all_pr_runs || (!NightlyBranchOf(run, branches_) && !NightlyBranchOf(run, parents_))) {
      pr_runs.push_back(std::move(run));
      continue;
    }
    auto& targets = targets_by_testbed.try_emplace(run.testbed, results.series.size()).first->second;
    for (Sample& sample : run.samples) {
      std::optional<Target>& target = targets[sample.series];
      if (!target) {
        results.series[sample.series].testbed = run.testbed;
        target = TargetOf(results.series[sample.series]);
      }
      sample = {target->id, sample.value / target->divisor};
    }
    AddNightly(std::make_shared<const Run>(std::move(run)));
  }
  ledger_.Add(std::move(pr_runs), results.series, catalog());
}

void History::AddNightly(SharedRun run) {
  const auto branch = NightlyBranchOf(*run, branches_);
  inheritance_.Add(branch, run);
  if (!branch) return;
  drafts_[*branch].facts.timeline.Edit().Add(std::move(run));
  drafts_[*branch].timeline_stale = true;
}

void History::HandDownRuns() {
  std::vector<const CommitLine*> lines;
  lines.reserve(drafts_.size());
  for (const Draft& draft : drafts_) lines.push_back(&*draft.facts.line);
  std::vector<std::vector<SharedRun>> due = inheritance_.TakeDue(lines);
  for (size_t branch = 0; branch < drafts_.size(); ++branch) {
    for (SharedRun& run : due[branch]) drafts_[branch].facts.timeline.Edit().Inherit(std::move(run));
    drafts_[branch].timeline_stale = drafts_[branch].timeline_stale || !due[branch].empty();
  }
}

void History::WithdrawRuns(const std::set<std::string>& digests) {
  if (digests.empty()) return;
  ledger_.Remove(digests);
  inheritance_.Remove(digests);
  for (Draft& draft : drafts_) {
    draft.facts.timeline.Edit().Remove(digests, *common_.rules);
    draft.timeline_stale = true;
  }
}

void History::Acknowledge(Acknowledgement acknowledgement) {
  const PrNumber pr = acknowledgement.pr;
  common_.acknowledgements.Edit()[pr] = std::move(acknowledgement);
  TouchPull(pr);
}

void History::Reopen(PrNumber pr) {
  common_.acknowledgements.Edit().erase(pr);
  TouchPull(pr);
}

void History::Decide(TriageDecision decision) {
  Withdraw(decision.kind, decision.subject);
  TouchSubjectOf(decision);
  std::vector<TriageDecision>& decisions = common_.decisions.Edit();
  const auto later = std::ranges::upper_bound(decisions, decision.order, {}, &TriageDecision::order);
  decisions.insert(later, std::move(decision));
}

void History::Withdraw(TriageDecision::Kind kind, const std::string& subject) {
  const auto same = [&](const TriageDecision& one) { return one.kind == kind && one.subject == subject; };
  const auto found = std::ranges::find_if(*common_.decisions, same);
  if (found == common_.decisions->end()) return;
  TouchSubjectOf(*found);
  std::erase_if(common_.decisions.Edit(), same);
}

void History::TouchSubjectOf(const TriageDecision& decision) {
  if (decision.kind == TriageDecision::Kind::kMute || decision.kind == TriageDecision::Kind::kRetire) {
    series_decided_ = true;
  }
  if (decision.pr) TouchPull(*decision.pr);
  for (Draft& draft : drafts_) {
    if (const auto pre = draft.facts.line->Find(decision.pre_commit).place) TouchWindowsAround(draft, *pre);
  }
}

void History::SetUnfetched(std::set<PrNumber> numbers) { common_.unfetched = CopyOnWrite(std::move(numbers)); }

void History::TouchWindowsAround(Draft& draft, Place place) const {
  KeepFirst(draft.changed_from, draft.facts.timeline->EarliestReaching(place, common_.rules->max_gap));
}

void History::TouchPull(PrNumber number) {
  for (Draft& draft : drafts_) {
    const PlacedPull* pull = draft.facts.pulls->Find(number);
    if (pull != nullptr && pull->Mapped()) TouchWindowsAround(draft, pull->place());
  }
}

void History::TouchOwnersOf(const PrRun& run) {
  if (run.pr) return TouchPull(*run.pr);
  const std::vector<const PlacedPull*> owners = heads_.OwnersOf(run, AnyPulls());
  if (owners.empty()) return;
  Time first = run.time;
  for (const PrRun* same : common_.pr_runs->AtCommit(run.commit)) first = std::min(first, same->time);
  for (const PlacedPull* pull : owners) {
    // A name such as "patch-1" is used again and again, and a later run says nothing of a PR that was merged long ago.
    if (first <= pull->merged_at || SameCommit(run.commit, pull->head_commit)) TouchPull(pull->number);
  }
}

void History::RefreshBranch(Draft& draft) const {
  BranchFacts& facts = draft.facts;
  if (std::exchange(draft.timeline_stale, false)) {
    if (const auto from = facts.timeline.Edit().Refresh(*facts.line, catalog())) KeepFirst(draft.changed_from, *from);
  }
  if (facts.pulls->NeedsRefresh()) {
    if (const auto from = facts.pulls.Edit().Refresh(*facts.line)) {
      TouchWindowsAround(draft, *from);
      KeepFirst(draft.reverts_stale_from, *from);
    }
  }
  if (const auto stale = std::exchange(draft.reverts_stale_from, std::nullopt)) {
    const auto from = facts.reverts.Edit().Refresh(*facts.line, *facts.pulls, *stale);
    if (from) TouchWindowsAround(draft, *from);
  }
}

void History::RefreshPrRuns() {
  if (!common_.pr_runs->NeedsRefresh()) return;
  const auto merge_time = [&](const PrRun& run) { return heads_.MergeTimeOf(run, AnyPulls()); };
  const PrRuns::Changes changes = common_.pr_runs.Edit().Refresh(catalog(), merge_time);
  common_.pools.Edit().Renew(changes.weeks);
  for (const auto& run : changes.replaced) TouchOwnersOf(*run);
  const int widen = common_.rules->pool_widen_weeks;
  const auto all_changed = [](const Draft& draft) { return draft.changed_from == Place(0); };
  for (const int64_t week : changes.weeks) {
    if (std::ranges::all_of(drafts_, all_changed)) break;
    for (const PrRun* run : common_.pr_runs->InWeeks(week - widen, week + widen)) TouchOwnersOf(*run);
  }
}

std::vector<History::Revision> History::Publish() {
  const StageTimer timer(Stage::kMap);
  ledger_.Refresh(heads_, AnyPulls(), common_.catalog, common_.pr_runs);
  if (std::exchange(series_decided_, false)) common_.catalog.Edit().FollowDecisions(*common_.decisions);
  const bool series_redefined = catalog().NeedsRefresh() && common_.catalog.Edit().Refresh();
  HandDownRuns();
  for (Draft& draft : drafts_) {
    if (series_redefined) draft.changed_from = Place(0);
    RefreshBranch(draft);
  }
  std::vector<Revision> revisions;
  revisions.reserve(drafts_.size());
  for (const Draft& draft : drafts_) revisions.push_back({.changed_without_pr_runs_from = draft.changed_from});
  if (series_redefined) common_.pools.Edit().RenewAll();
  RefreshPrRuns();
  ++version_;
  for (size_t branch = 0; branch < drafts_.size(); ++branch) {
    revisions[branch].snapshot = std::make_shared<const Snapshot>(version_, common_, drafts_[branch].facts);
    revisions[branch].changed_from = std::exchange(drafts_[branch].changed_from, std::nullopt);
  }
  return published_ = std::move(revisions);
}

}  // namespace nightjar
