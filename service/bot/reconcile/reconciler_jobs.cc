// The reconciler's queue: which posts may be out of date, and in what order they are tried.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <utility>

#include "base/metrics.h"
#include "base/stages.h"
#include "bot/publish/chat_commands.h"
#include "bot/reconcile/perf_recorder.h"
#include "bot/reconcile/reconciler.h"

namespace nightjar {
namespace {

// Then the pass ends, so that new facts are not kept waiting behind a long queue.
constexpr std::chrono::seconds kPublishingTime(3);
// This many in a row are taken for an outage, and the queue rests.
constexpr int kFailuresInOutage = 3;

}  // namespace

void Reconciler::Queue(const Job& job) {
  const auto [entry, is_new] = jobs_.try_emplace(job);
  JobState& state = entry->second;
  NIGHTJAR_PERF(constexpr std::array kKinds = {"command", "urgent_pull", "summary", "pull", "silence"});
  NIGHTJAR_PERF(if (is_new) state.trace = std::make_shared<JobTrace>(
                    *perf_, kKinds.at(static_cast<size_t>(job.kind)),
                    fmt::format("{} {} {} {}", repo_.id, job.number, job.branch, job.commit)));
  if (state.backoff.failures > 0) return;
  state.backoff.not_before = {};
  state.due_since = is_new ? began_ : std::min(state.due_since, began_);
  NIGHTJAR_PERF(state.trace->DueNow());
}

void Reconciler::QueuePull(RepoFacts& facts, TrackedBranch& branch, const PlacedPull& pull) {
  if (facts.BranchOf(pull.number) != &branch) return;
  if (!pull.commit_count || pull.merge_commit.empty()) to_complete_.insert(pull.number);
  if (pull.merged_at < repo_.comment_since && !(commented_ && commented_->contains(pull.number))) return;
  const bool urgent = branch.verdicts->For(pull, Detail::kSummary).verdict >= Verdict::kRegression;
  jobs_.erase({urgent ? Job::Kind::kPull : Job::Kind::kUrgentPull, pull.number});
  Queue({urgent ? Job::Kind::kUrgentPull : Job::Kind::kPull, pull.number});
}

void Reconciler::QueueSummaries(const Project& project, int from) {
  const Timeline& timeline = project.timeline();
  for (const Nightly& nightly : std::span(timeline.Nightlies()).subspan(timeline.CountBefore(from))) {
    if (nightly.time < repo_.comment_since) continue;
    Queue({Job::Kind::kSummary, nightly.place, project.branch(), project.CommitAt(nightly.place)});
  }
  Queue({Job::Kind::kSilence, 0, project.branch()});
  // A retraction makes everything count as changed.
  if (from > 0) return;
  for (const int place : nightlies_.Retracted(project)) {
    Queue({Job::Kind::kSummary, place, project.branch(), project.CommitAt(place)});
  }
}

void Reconciler::QueueChanges() {
  if (!commented_) commented_ = pulls_.Commented();
  repo_.facts.With([&](RepoFacts& facts) {
    for (const int number : facts.TakeOffBranch()) {
      if (TrackedBranch* branch = facts.BranchOf(number)) {
        QueuePull(facts, *branch, *branch->project->pulls().Find(number));
      }
    }
    for (TrackedBranch& branch : facts.Branches()) {
      const auto from = branch.changed_from;
      if (!from) continue;
      const Project& project = *branch.project;
      for (const PlacedPull* pull : project.pulls().Between(*from - 1, project.line().Size())) {
        QueuePull(facts, branch, *pull);
      }
      if (*from == 0) {
        for (const int number : project.pulls().Unmapped()) QueuePull(facts, branch, *project.pulls().Find(number));
      }
      if (repo_.config.HasSummaries()) QueueSummaries(project, *from);
      branch.changed_from.reset();
    }
  });
  QueueCommands();
}

void Reconciler::QueueCommands() {
  if (repo_.shared.dry_run) return;
  commands_.clear();
  std::set<int> busy;
  for (ChatCommand& command : repo_.shared.store.OpenCommands(repo_.id)) {
    // One at a time for each PR, so that a retry cannot put an ack after its reopen.
    if (!busy.insert(command.pr).second) continue;
    if (!jobs_.contains({Job::Kind::kCommand, command.id})) Queue({Job::Kind::kCommand, command.id});
    commands_[command.id] = std::move(command);
  }
}

std::optional<Instant> Reconciler::Run(const Job& job) {
  const StageTimer timer(Stage::kPublish);
  if (job.kind == Job::Kind::kSummary) return nightlies_.PublishSummary(job.branch, job.commit, Clock());
  if (job.kind == Job::Kind::kSilence) {
    // Nightlies whose commits cannot be fetched have not stopped.
    return fetch_.failures > 0 ? Clock() + repo_.shared.config.poll_interval
                               : nightlies_.PublishSilence(job.branch, Clock());
  }
  if (job.kind != Job::Kind::kCommand) {
    return pulls_.Publish(static_cast<int>(job.number), fetch_.failures > 0, Clock());
  }
  if (const auto command = commands_.find(job.number); command != commands_.end()) {
    for (const int pr : RunChatCommand(repo_, forge_, outbox_, pulls_, command->second, Clock())) {
      jobs_.erase({Job::Kind::kPull, pr});
      Queue({Job::Kind::kPull, pr});
      if (commented_) commented_->insert(pr);
    }
    repo_.facts.With([](RepoFacts& facts) { facts.Sync(); });
    repo_.Wake();
  }
  return std::nullopt;
}

void Reconciler::Publish() {
  if (warehouse_ && warehouse_->HoldsPosts()) return;
  if (!to_complete_.empty() && complete_.Due(Clock())) {
    int added = 0;
    if (Attempt("poll details", complete_, [&] { poller_.Complete(to_complete_, added); })) to_complete_.clear();
    // What was learnt changes the verdicts, so they wait for the next pass.
    NIGHTJAR_PERF(if (added > 0) perf_->Stop(Stage::kPublish, StopReason::kAwaitingFacts));
    if (added > 0) return repo_.Wake();
  }
  // So does a fetch that is about to happen.
  const bool fetching = fetch_wanted_ && fetch_.failures == 0;
  if (fetching || !publish_.Due(Clock())) {
    NIGHTJAR_PERF(perf_->Stop(Stage::kPublish, fetching ? StopReason::kAwaitingFacts : StopReason::kOutage));
    return;
  }
  const Instant deadline = Clock() + kPublishingTime;
  int failures_in_a_row = 0;
  // After a rest the others come first, so that a few posts which always fail cannot hold up all the rest.
  const std::optional<Job> rested_at = std::exchange(rested_at_, std::nullopt);
  for (auto job = rested_at ? jobs_.upper_bound(*rested_at) : jobs_.begin(); job != jobs_.end();) {
    if (Clock() >= deadline || repo_.Stopping()) {
      NIGHTJAR_PERF(perf_->Stop(Stage::kPublish, repo_.Stopping() ? StopReason::kStopping : StopReason::kOutOfTime));
      return;
    }
    JobState& state = job->second;
    if (!state.backoff.Due(Clock())) {
      ++job;
      continue;
    }
    std::optional<Instant> again;
    NIGHTJAR_PERF(state.trace->BeginAttempt());
    const bool ran = Attempt("publish", state.backoff, [&] { again = Run(job->first); });
    if (again) state.due_since = state.backoff.not_before = *again;
    const bool done = ran && !again;
    NIGHTJAR_PERF(
        state.trace->EndAttempt(!ran, done ? std::nullopt : std::optional(state.backoff.not_before - Clock())));
    job = done ? jobs_.erase(job) : std::next(job);
    if (ran) {
      failures_in_a_row = publish_.failures = 0;
    } else if (!state.backoff.refused && ++failures_in_a_row == kFailuresInOutage) {
      rested_at_ = std::prev(job)->first;
      NIGHTJAR_PERF(perf_->Stop(Stage::kPublish, StopReason::kOutage));
      return publish_.Fail(Clock(), repo_.shared.config.poll_interval);
    }
  }
}

void Reconciler::ReportQueue() {
  size_t depth = 0;
  bool failing = false;
  std::optional<Time> oldest_due;
  for (const auto& [job, state] : jobs_) {
    failing = failing || state.backoff.failures > 0;
    if (job.kind == Job::Kind::kSilence) continue;
    ++depth;
    oldest_due = std::min(SecondsOf(state.due_since), oldest_due.value_or(SecondsOf(state.due_since)));
  }
  // A post that was given up is still owed, so it shows where a failing one would.
  const auto given_up = outbox_.refusals().GivenUp();
  if (given_up) {
    depth += given_up->count;
    oldest_due = std::min(given_up->since, oldest_due.value_or(given_up->since));
  }
  ProcessMetrics().SetQueue(repo_.id, depth, oldest_due);
  repo_.UpdateHealth([&](RepoHealth& health) {
    health.publishing = leading_;
    health.waiting = depth;
    if (failing) return;
    health.errors.erase("publish");
    if (given_up) health.errors["publish"] = given_up->message;
  });
}

}  // namespace nightjar
