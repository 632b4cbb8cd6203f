#include "analysis/history/project.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/markdown.h"
#include "base/stages.h"
#include "base/text.h"

namespace nightjar {
namespace {

// A run with a number, or with a branch where PRs' branches are known, may be an open PR's, and is no cause to warn.
std::optional<std::string> OwnerlessRunsWarning(const PrRuns& runs, const PullIndex& pulls) {
  const auto has_branch = [](const auto& entry) { return !entry.second.head_branch.empty(); };
  if (runs.Unnumbered().empty() || pulls.All().empty()) return std::nullopt;
  const bool branches_known = std::any_of(pulls.All().begin(), pulls.All().end(), has_branch);
  std::set<const PrRun*> ownerless;
  for (const auto& [branch, of_branch] : runs.Unnumbered()) {
    if (branch.empty() || !branches_known) ownerless.insert(of_branch.begin(), of_branch.end());
  }
  for (auto pull = pulls.All().begin(); !ownerless.empty() && pull != pulls.All().end(); ++pull) {
    for (const PrRun* run : runs.OwnedBy(pull->second)) ownerless.erase(run);
  }
  if (ownerless.empty()) return std::nullopt;
  std::set<std::string> commits;
  for (const PrRun* run : ownerless) commits.insert(run->commit.substr(0, 12));
  return fmt::format(
      "PR runs of {} belong to no merged PR, and count only in pools: {}. Give them a `pr`, or list the PRs with "
      "`headRefName` and `headRefOid`.",
      Counted(commits.size(), "commit"), ListOfNames({commits.begin(), commits.end()}, 5));
}

std::optional<std::string> UndatedRunsWarning(const PrRuns& runs) {
  std::set<std::string> commits;
  for (const PrRun* run : runs.Undated()) commits.insert(run->commit.substr(0, 12));
  if (commits.empty()) return std::nullopt;
  return fmt::format(
      "PR runs of {} are left out, as they have no time and no one merged PR gives them its own: {}. Give them a "
      "`time`.",
      Counted(commits.size(), "commit"), ListOfNames({commits.begin(), commits.end()}, 5));
}

}  // namespace

Project::Project(Rules rules, std::string branch, ChangedPaths changed_paths)
    : rules_(std::move(rules)),
      branch_(std::move(branch)),
      changed_paths_(std::move(changed_paths)),
      catalog_(rules_) {}

void Project::Advance(LineUpdate update) {
  if (update.rewritten) {
    timeline_.Unplace();
    pulls_.Unplace();
    diffs_.clear();
    Touch(0);
  }
  line_.Apply(std::move(update));
}

void Project::AddPull(PullRequest pull) {
  pulls_.Add(std::move(pull));
  pr_runs_.PullsChanged();
}

void Project::AddResults(Results results, bool all_pr_runs) {
  const StageTimer timer(Stage::kMap);
  std::vector<SeriesId> ids;
  ids.reserve(results.series.size());
  std::vector<double> divisors;
  divisors.reserve(results.series.size());
  for (const Series& series : results.series) {
    const SeriesInfo& info = catalog_[ids.emplace_back(catalog_.Intern(series))];
    divisors.push_back(info.kept_in_rule_unit ? info.RuleUnitIn(series.unit) : 1);
  }
  for (Run& run : results.runs) {
    if (run.samples.empty()) continue;
    if (run.id.empty() && !run.time) run.id = RunName(run, results.series);
    for (Sample& sample : run.samples) sample = {ids[sample.series], sample.value / divisors[sample.series]};
    const Run& kept = runs_.emplace_back(std::move(run));
    if (all_pr_runs || kept.pr || (!kept.branch.empty() && kept.branch != branch_)) {
      pr_runs_.Add(&kept);
    } else {
      timeline_.Add(&kept);
    }
  }
}

void Project::Acknowledge(Acknowledgement acknowledgement) {
  Reopen(acknowledgement.pr);
  acknowledgements_[acknowledgement.pr] = std::move(acknowledgement);
}

void Project::Reopen(int pr) {
  acknowledgements_.erase(pr);
  if (const PlacedPull* pull = pulls_.Find(pr); pull && pull->Mapped()) TouchWindowsAround(pull->location.place);
}

const Acknowledgement* Project::FindAcknowledgement(int pr) const {
  const auto found = acknowledgements_.find(pr);
  return found == acknowledgements_.end() ? nullptr : &found->second;
}

void Project::TouchWindowsAround(int place) {
  const int index = timeline_.CountBefore(place);
  // No window holds a place that no nightly contains yet.
  if (index == std::ssize(timeline_.Nightlies())) return Touch(place);
  Touch(index < rules_.max_gap ? 0 : timeline_.Nightlies()[index - rules_.max_gap].place);
}

void Project::TouchOwnersOf(const PrRun& run) {
  if (run.pr) {
    if (const PlacedPull* pull = pulls_.Find(*run.pr); pull && pull->Mapped()) TouchWindowsAround(pull->location.place);
    return;
  }
  Time first = run.time;
  for (const PrRun* same : pr_runs_.AtCommit(run.commit)) first = std::min(first, same->time);
  for (const PlacedPull* pull : pulls_.WithHead(run.branch, run.commit)) {
    // A name such as "patch-1" is used again and again, and a later run says nothing of a PR that was merged long ago.
    const bool may_be_its_head = first <= pull->merged_at || SameCommit(run.commit, pull->head_commit);
    if (pull->Mapped() && run.BelongsTo(*pull) && may_be_its_head) TouchWindowsAround(pull->location.place);
  }
}

std::optional<int> Project::Refresh() {
  const StageTimer timer(Stage::kMap);
  if (catalog_.Refresh()) Touch(0);
  if (const auto from = timeline_.Refresh(line_, catalog_, rules_)) Touch(*from);
  if (const auto from = pulls_.Refresh(line_)) TouchWindowsAround(*from);
  for (const int64_t week : pr_runs_.Refresh(catalog_, pulls_)) {
    if (touched_from_ == 0) break;
    for (const PrRun* run : pr_runs_.InWeeks(week - rules_.pool_widen_weeks, week + rules_.pool_widen_weeks)) {
      TouchOwnersOf(*run);
    }
  }
  return std::exchange(touched_from_, std::nullopt);
}

bool Project::Concerns(const PlacedPull& pull) const {
  // A detached HEAD may be any branch.
  return pull.Mapped() || pull.base.empty() || pull.base == branch_ || branch_ == "HEAD";
}

std::shared_ptr<const std::vector<std::string>> Project::PathsChanged(int from, int to) const {
  constexpr size_t kKeptDiffs = 2048;
  if (const auto found = diffs_.find({from, to}); found != diffs_.end()) return found->second;
  auto paths = changed_paths_ && from >= 0 ? changed_paths_(CommitAt(from), CommitAt(to)) : std::nullopt;
  if (!paths) return nullptr;
  if (diffs_.size() == kKeptDiffs) diffs_.erase(diffs_.begin());
  return diffs_[{from, to}] = std::make_shared<const std::vector<std::string>>(std::move(*paths));
}

std::vector<std::string> Project::Warnings() const {
  using State = CommitLocation::State;
  std::map<State, std::set<std::string>> left_out;
  for (const Run* run : timeline_.Unplaced()) {
    left_out[line_.Find(run->commit).state].insert(run->commit.substr(0, 12));
  }
  std::vector<std::string> warnings;
  for (const auto& [state, commits] : left_out) {
    const std::string_view why = state == State::kAmbiguous ? "The prefix fits several commits: send more digits."
                                 : state == State::kOffLine
                                     ? "They were merged in, and are not on its first-parent line."
                                     : "The branch does not hold them: fetch it, or check that they are this branch's.";
    warnings.push_back(fmt::format("Results for {} are left out of the comparisons on {}: {}. {}",
                                   Counted(commits.size(), "commit"), Code(branch_),
                                   ListOfNames({commits.begin(), commits.end()}, 5), why));
  }
  std::set<std::string> lost;
  for (const Confound& confound : rules_.confounds) {
    if (!confound.pr && !line_.Find(confound.commit).Reachable()) lost.insert(confound.commit.substr(0, 12));
  }
  if (!lost.empty()) {
    warnings.push_back(fmt::format("The rules' confounds at {} have no effect: {} has no such commit, or several.",
                                   ListOfNames({lost.begin(), lost.end()}, 5), Code(branch_)));
  }
  if (auto warning = OwnerlessRunsWarning(pr_runs_, pulls_)) warnings.push_back(std::move(*warning));
  if (auto warning = UndatedRunsWarning(pr_runs_)) warnings.push_back(std::move(*warning));
  for (std::string& warning : catalog_.UnjudgedWarnings()) warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace nightjar
