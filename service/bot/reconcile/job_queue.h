#pragma once

#include <compare>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "bot/reconcile/pass.h"

namespace nightjar {

class JobTrace;

// Something whose posts may be out of date. Jobs run in the order of these fields.
struct Job {
  // Issues come before the comments that link to them. Reruns come after the PRs, so that a search which waits for the
  // budget is served first.
  enum class Kind { kCommand, kFailure, kRegression, kUrgentPull, kSummary, kPull, kReruns, kSilence };

  Kind kind = Kind::kPull;
  int64_t command = 0;  // Each kind fills in what it needs.
  PrNumber pr;
  Place place;
  std::string branch, commit;  // For a failure or a regression, `commit` is its id.

  auto operator<=>(const Job&) const = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
};

// The jobs that wait, each once, and each with a back-off of its own.
class JobQueue {
 public:
  // Does a job. Returns when to do it again, if it has to wait; throws if it failed. It may add and drop other jobs.
  using Runner = std::function<std::optional<Instant>(const Job&)>;

  struct Standing {
    size_t waiting = 0;  // The watch for silence never ends, and is left out.
    std::optional<Time> oldest_due;
    bool failing = false;
  };

  explicit JobQueue(Pass& pass) : pass_(pass) {}

  // Makes the job due now, unless it is backing off after a failure.
  void Add(const Job& job);
  void Drop(const Job& job) { jobs_.erase(job); }
  void Clear() { jobs_.clear(); }
  bool Holds(const Job& job) const { return jobs_.contains(job); }

  // Runs the jobs that are due, for a few seconds at most. In an outage, the whole queue rests.
  void RunDue(const Runner& run);
  Instant NextDue() const;
  Standing standing() const;

 private:
  struct JobState {
    Backoff backoff;
    Instant due_since;
    std::shared_ptr<JobTrace> trace;  // Only with NIGHTJAR_PERF_METRICS.
  };

  Pass& pass_;
  std::map<Job, JobState> jobs_;
  Backoff outage_;
  std::optional<Job> rested_at_;
};

}  // namespace nightjar
