#include "bot/reconcile/publish_stage.h"

#include <algorithm>
#include <utility>

#include "base/metrics.h"
#include "base/stages.h"
#include "bot/publish/conclusions.h"

namespace nightjar {

void PublishStage::StartOver() {
  queue_.Clear();
  commented_.reset();
  publisher_.outbox().refusals().Forget();
  pass_.repo.facts.MarkAllChanged();
}

void PublishStage::QueueChanges() {
  if (!commented_) commented_ = publisher_.Commented();
  const auto [facts, changes] = pass_.repo.facts.TakeChanges();
  if (changes.runs_withdrawn) log_.ForgetReads();
  try {
    QueueFacts(*facts, changes);
  } catch (...) {
    pass_.repo.facts.MarkAllChanged();
    throw;
  }
  for (const PrNumber pr : publisher_.TakeReleased(pass_.Now())) queue_.Add({.kind = Job::Kind::kPull, .pr = pr});
  QueueCommands();
}

void PublishStage::QueueFacts(const RepoSnapshot& facts, const FactChanges& changes) {
  if (changes.changed_from.front() == Place(0)) publisher_.NoteAudience(facts, pass_.Now());
  for (size_t index = 0; index < facts.branches.size(); ++index) {
    QueueRegressions(facts, facts.branches[index], changes.changed_from[index]);
  }
  for (const PrNumber number : changes.off_branch) {
    if (const BranchView* branch = facts.FindBranchOf(number)) {
      QueuePull(facts, *branch, *branch->snapshot->pulls().Find(number));
    }
  }
  const int64_t version = facts.branches.front().snapshot->version();
  if (std::exchange(version_, version) != version || changes.changed_from.front()) QueueOpenPulls(facts);
  for (size_t index = 0; index < facts.branches.size(); ++index) {
    const std::optional<Place> from = changes.changed_from[index];
    if (!from) continue;
    const BranchView& branch = facts.branches[index];
    const Snapshot& snapshot = *branch.snapshot;
    const bool everything = from == Place(0);
    for (const PlacedPull* pull : snapshot.pulls().Between(*from - 1, snapshot.line().End())) {
      QueuePull(facts, branch, *pull);
    }
    if (everything) {
      for (const PrNumber number : snapshot.pulls().Unmapped()) {
        QueuePull(facts, branch, *snapshot.pulls().Find(number));
      }
    }
    QueueFailures(facts, branch, *from, everything || changes.runs_withdrawn);
    if (pass_.repo.config.bisect) queue_.Add({.kind = Job::Kind::kReruns, .branch = snapshot.branch()});
    if (!pass_.repo.config.HasSummaries()) continue;
    for (const Nightly& nightly : snapshot.timeline().From(snapshot.timeline().IndexFrom(*from))) {
      if (nightly.time >= pass_.repo.comment_since && !nightly.IsInherited()) QueueSummary(snapshot, nightly.place);
    }
    queue_.Add({.kind = Job::Kind::kSilence, .branch = snapshot.branch()});
    if (everything || changes.runs_withdrawn) {
      for (const Place place : publisher_.RetractedSummaries(snapshot)) QueueSummary(snapshot, place);
    }
  }
}

// Nearly any fact can change what an open PR's run is held against, and there are few of them.
void PublishStage::QueueOpenPulls(const RepoSnapshot& facts) {
  if (!pass_.repo.config.open_prs) return;
  const Snapshot& any = *facts.branches.front().snapshot;
  for (const PlacedPull* pull : any.pulls().Open()) {
    if (any.pr_runs().OwnedBy(*pull).empty() && !commented_->contains(pull->number)) continue;
    const BranchView* branch = facts.FindBranchOf(pull->number);
    if (branch == nullptr) continue;
    // Its last run may yet be retracted.
    commented_->insert(pull->number);
    QueueJobOf(*publisher_.MemoOf(*branch)->SummaryOf(pull->number));
  }
}

bool PublishStage::HoldsJobOf(PrNumber pr) const {
  return queue_.Holds({.kind = Job::Kind::kPull, .pr = pr}) || queue_.Holds({.kind = Job::Kind::kUrgentPull, .pr = pr});
}

void PublishStage::QueueJobOf(const Assessment& assessment) {
  const PrNumber pr = assessment.pull->number;
  queue_.Drop({.kind = assessment.alarm ? Job::Kind::kPull : Job::Kind::kUrgentPull, .pr = pr});
  queue_.Add({.kind = assessment.alarm ? Job::Kind::kUrgentPull : Job::Kind::kPull, .pr = pr});
}

void PublishStage::QueueRegressions(const RepoSnapshot& facts, const BranchView& branch, std::optional<Place> from) {
  Assessor assessor(branch);
  const Snapshot& snapshot = assessor.snapshot();
  RegressionWatch& watch = watches_[snapshot.branch()];
  if (from == Place(0)) watch.StartOver(publisher_.IdsWithIssues(PostKind::kRegressionIssue, snapshot.branch()));
  const RegressionWatch::Changes changes = watch.Update(assessor, from, pass_.repo.comment_since);
  // Those that are gone sort first, as the issue of one may pass to a regression that would else open its own.
  for (const auto& [id, post] : changes.ids) {
    queue_.Add({.kind = Job::Kind::kRegression, .place = post, .branch = snapshot.branch(), .commit = id});
  }
  for (const PrNumber number : changes.pulls) {
    const PlacedPull* pull = snapshot.pulls().Find(number);
    // Those from `from` on are queued in any case.
    if (pull != nullptr && pull->Mapped() && (!from || pull->place() < from)) QueuePull(facts, branch, *pull);
  }
}

void PublishStage::QueueFailures(const RepoSnapshot& facts, const BranchView& branch, Place from, bool all_issues) {
  Assessor assessor(branch);
  const Snapshot& snapshot = assessor.snapshot();
  auto& marks = failure_marks_[snapshot.branch()];
  auto before = std::exchange(marks, {});
  for (const auto& episode : assessor.AllFailureEpisodes()) {
    const std::string& mark = marks[episode->id] = ContentHash(DescribeConclusion(snapshot, *episode));
    // Those from `from` on are queued in any case.
    if (mark != before[episode->id]) QueuePullsOf(facts, branch, *episode, from);
  }
  if (!pass_.repo.config.regression_issues) return;

  std::vector<std::string> ids;
  if (all_issues) ids = publisher_.IdsWithIssues(PostKind::kFailureIssue, snapshot.branch());
  for (const auto& episode : assessor.AllFailureEpisodes()) {
    // One that has ended matters only to an issue that it has.
    if (!episode->ended_at || (!all_issues && episode->ended_at >= from)) ids.push_back(episode->id);
  }
  for (const std::string& id : ids) {
    queue_.Add({.kind = Job::Kind::kFailure, .branch = snapshot.branch(), .commit = id});
  }
}

void PublishStage::QueuePullsOf(const RepoSnapshot& facts, const BranchView& branch, const FailureEpisode& episode,
                                Place end) {
  const Snapshot& snapshot = *branch.snapshot;
  Place last = episode.post;
  for (const FailingCounter& counter : episode.counters) last = std::max(last, counter.last);
  // A PR that waited for a nightly of another kind may have landed before the counter's last zero.
  std::optional<Place> after = episode.pre;
  for (const auto& [testbed, schedule] : snapshot.timeline().Schedules()) {
    const std::span<const TestbedNightly> earlier = schedule.Before(episode.post);
    const size_t reach = snapshot.rules().max_gap + 1;
    if (earlier.empty()) continue;
    after =
        std::min(after, earlier.size() < reach ? std::nullopt : std::optional(earlier[earlier.size() - reach].place));
  }
  for (const PlacedPull* pull : snapshot.pulls().Between(after, last)) {
    if (pull->place() >= end || !IsFollowed(*pull)) continue;
    if (!publisher_.MemoOf(branch)->SummaryOf(pull->number)->episodes.empty()) QueuePull(facts, branch, *pull);
  }
}

bool PublishStage::IsFollowed(const PlacedPull& pull) const {
  return pull.merged_at >= pass_.repo.comment_since || commented_->contains(pull.number);
}

void PublishStage::QueuePull(const RepoSnapshot& facts, const BranchView& branch, const PlacedPull& pull) {
  if (facts.FindBranchOf(pull.number) != &branch) return;
  if (!pull.commit_count || pull.merge_commit.empty()) poll_.AskAbout(pull.number);
  if (!IsFollowed(pull)) return;
  const auto assessment = publisher_.MemoOf(branch)->SummaryOf(pull.number);
  for (const auto& regression : assessment->regressions) {
    watches_[branch.snapshot->branch()].Include(*branch.snapshot, *regression);
  }
  QueueJobOf(*assessment);
}

void PublishStage::QueueSummary(const Snapshot& snapshot, Place place) {
  queue_.Add(
      {.kind = Job::Kind::kSummary, .place = place, .branch = snapshot.branch(), .commit = snapshot.CommitAt(place)});
}

void PublishStage::QueueCommands() {
  commands_.clear();
  ran_command_ = false;
  std::set<std::optional<PrNumber>> busy;
  for (ChatCommand& command : log_.OpenCommands()) {
    // One at a time for each PR, so that a retry cannot put an ack after its reopen.
    if (!busy.insert(command.pr).second) continue;
    const Job job{.kind = Job::Kind::kCommand, .command = command.id};
    if (!queue_.Holds(job)) queue_.Add(job);
    commands_[job.command] = std::move(command);
  }
}

void PublishStage::Run(bool mirror_behind) {
  queue_.RunDue([&](const Job& job) { return RunJob(job, mirror_behind); });
}

std::optional<Instant> PublishStage::RunJob(const Job& job, bool mirror_behind) {
  const StageTimer timer(Stage::kPublish);
  switch (job.kind) {
    case Job::Kind::kUrgentPull:
    case Job::Kind::kPull:
      return publisher_.PublishPull(job.pr, mirror_behind, pass_.Now());
    case Job::Kind::kRegression:
      return RunRegression(job, mirror_behind);
    case Job::Kind::kFailure:
      return RunFailure(job, mirror_behind);
    case Job::Kind::kSummary:
      return publisher_.PublishSummary(job.branch, job.commit, pass_.Now());
    case Job::Kind::kReruns:
      return publisher_.PublishReruns(job.branch, pass_.Now());
    case Job::Kind::kSilence:
      return publisher_.PublishSilence(job.branch, mirror_behind, pass_.Now());
    case Job::Kind::kCommand:
      RunCommand(job.command);
  }
  return std::nullopt;
}

std::optional<Instant> PublishStage::RunRegression(const Job& job, bool mirror_behind) {
  // Its PRs follow it, to link to an issue that was held up, or to get the comment that stands in for one.
  const auto facts = pass_.repo.facts.Current();
  for (const PrNumber pr : watches_[job.branch].PullsOf(job.commit)) {
    const PlacedPull* pull = facts->Branch(job.branch).snapshot->pulls().Find(pr);
    if (pull != nullptr && IsFollowed(*pull) && !HoldsJobOf(pr)) queue_.Add({.kind = Job::Kind::kPull, .pr = pr});
  }
  return publisher_.PublishRegression(job.branch, job.commit, mirror_behind, pass_.Now());
}

std::optional<Instant> PublishStage::RunFailure(const Job& job, bool mirror_behind) {
  const auto facts = pass_.repo.facts.Current();
  const BranchView& branch = facts->Branch(job.branch);
  Assessor assessor(branch);
  const Snapshot& snapshot = assessor.snapshot();
  const std::optional<int> issue = publisher_.IssueOfFailure(assessor, job.commit);
  const std::optional<Instant> again = publisher_.PublishFailure(job.branch, job.commit, mirror_behind, pass_.Now());
  // Its PRs follow it, to link to an issue that was held up.
  if (publisher_.IssueOfFailure(assessor, job.commit) != issue) {
    const FailureEpisode* episode = FindFailureEpisode(snapshot, assessor.AllFailureEpisodes(), job.commit);
    QueuePullsOf(*facts, branch, *episode, snapshot.line().End());
  }
  return again;
}

void PublishStage::RunCommand(int64_t id) {
  const auto command = commands_.find(id);
  if (command == commands_.end()) return;
  for (const PrNumber pr : chat_.Run(command->second, pass_.Now())) {
    // Dropped first, so that it does not sit out an earlier back-off.
    const Job job{.kind = Job::Kind::kPull, .pr = pr};
    queue_.Drop(job);
    queue_.Add(job);
    commented_->insert(pr);
  }
  ran_command_ = true;
  // Those jobs must see what the command stored.
  pass_.repo.facts.Latest();
  pass_.repo.Wake();
}

// A PR whose merge commit cannot be fetched has no job, but its comment waits all the same.
void PublishStage::CountHeldBack(JobQueue::Standing& standing) const {
  const auto facts = pass_.repo.facts.Current();
  for (const PrNumber pr : facts->unfetched) {
    const Time merged_at = facts->branches.front().snapshot->pulls().Find(pr)->merged_at.value_or(0);
    if (merged_at < pass_.repo.comment_since || HoldsJobOf(pr)) continue;
    ++standing.waiting;
    standing.oldest_due = std::min(merged_at, standing.oldest_due.value_or(merged_at));
  }
}

void PublishStage::Report(bool leading, bool mirror_behind) {
  publisher_.EndPass();
  JobQueue::Standing standing = queue_.standing();
  if (leading && mirror_behind) CountHeldBack(standing);
  // A post that was given up is still owed, so it shows where a failing one would.
  const auto given_up = publisher_.outbox().refusals().GivenUp();
  if (given_up) {
    standing.waiting += given_up->count;
    standing.oldest_due = std::min(given_up->since, standing.oldest_due.value_or(given_up->since));
  }
  ProcessMetrics().SetQueue(pass_.repo.id, standing.waiting, standing.oldest_due);
  pass_.repo.UpdateHealth([&](RepoHealth& health) {
    health.publishing = leading;
    health.waiting = standing.waiting;
    if (standing.failing) return;
    health.errors.erase("publish");
    if (given_up) health.errors["publish"] = given_up->message;
  });
}

}  // namespace nightjar
