#include "bot/reconcile/job_queue.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "bot/reconcile/perf_recorder.h"

namespace nightjar {
namespace {

// Then the pass ends, so that new facts are not kept waiting behind a long queue.
constexpr std::chrono::seconds kPublishingTime(3);
// This many in a row are taken for an outage, and the queue rests.
constexpr int kFailuresInOutage = 3;

}  // namespace

void JobQueue::Add(const Job& job) {
  const auto [entry, is_new] = jobs_.try_emplace(job);
  JobState& state = entry->second;
  NIGHTJAR_PERF(constexpr std::array kKinds = {"command", "failure", "regression", "urgent_pull", "summary", "pull",
                                               "reruns", "silence"});
  NIGHTJAR_PERF(if (is_new) state.trace = std::make_shared<JobTrace>(
                    *pass_.perf, kKinds.at(static_cast<size_t>(job.kind)),
                    fmt::format("{} {} {} {} {}", pass_.repo.id, job.command, job.pr, job.branch, job.commit)));
  if (state.backoff.failures > 0) return;
  state.backoff.not_before = {};
  state.due_since = is_new ? pass_.Began() : std::min(state.due_since, pass_.Began());
  NIGHTJAR_PERF(state.trace->DueNow());
}

void JobQueue::RunDue(const Runner& run) {
  if (!outage_.Due(pass_.Now())) {
    NIGHTJAR_PERF(pass_.perf->Stop(Stage::kPublish, StopReason::kOutage));
    return;
  }
  const Instant deadline = pass_.Now() + kPublishingTime;
  int failures_in_a_row = 0;
  // After a rest the others come first, so that a few posts which always fail cannot hold up all the rest.
  const std::optional<Job> rested_at = std::exchange(rested_at_, std::nullopt);
  for (auto job = rested_at ? jobs_.upper_bound(*rested_at) : jobs_.begin(); job != jobs_.end();) {
    if (pass_.Now() >= deadline || pass_.repo.Stopping()) {
      NIGHTJAR_PERF(
          pass_.perf->Stop(Stage::kPublish, pass_.repo.Stopping() ? StopReason::kStopping : StopReason::kOutOfTime));
      return;
    }
    JobState& state = job->second;
    if (!state.backoff.Due(pass_.Now())) {
      ++job;
      continue;
    }
    std::optional<Instant> again;
    NIGHTJAR_PERF(state.trace->BeginAttempt());
    const bool ran = pass_.Attempt("publish", state.backoff, [&] { again = run(job->first); });
    if (again) state.due_since = state.backoff.not_before = *again;
    const bool done = ran && !again;
    NIGHTJAR_PERF(
        state.trace->EndAttempt(!ran, done ? std::nullopt : std::optional(state.backoff.not_before - pass_.Now())));
    if (ran) {
      failures_in_a_row = outage_.failures = 0;
    } else if (!state.backoff.refused && ++failures_in_a_row == kFailuresInOutage) {
      rested_at_ = job->first;
      NIGHTJAR_PERF(pass_.perf->Stop(Stage::kPublish, StopReason::kOutage));
      return outage_.Fail(pass_.Now(), pass_.repo.shared.config.poll_interval);
    }
    job = done ? jobs_.erase(job) : std::next(job);
  }
}

Instant JobQueue::NextDue() const {
  Instant next = Instant::max();
  for (const auto& [job, state] : jobs_) next = std::min(next, state.backoff.not_before);
  return std::max(next, outage_.not_before);
}

JobQueue::Standing JobQueue::standing() const {
  Standing standing;
  for (const auto& [job, state] : jobs_) {
    standing.failing = standing.failing || state.backoff.failures > 0;
    if (job.kind == Job::Kind::kSilence) continue;
    ++standing.waiting;
    const Time due = SecondsOf(state.due_since);
    standing.oldest_due = std::min(due, standing.oldest_due.value_or(due));
  }
  return standing;
}

}  // namespace nightjar
