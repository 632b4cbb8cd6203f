#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "bot/facts/mirror_keeper.h"
#include "bot/facts/poller.h"
#include "bot/facts/warehouse_source.h"
#include "bot/publish/nightly_publisher.h"
#include "bot/publish/pull_publisher.h"
#include "bot/reconcile/pass_host.h"

namespace nightjar {

class JobTrace;
class PerfRecorder;

// Brings one repository's posts into line with its facts. It keeps nothing that a restart cannot work out again.
// One thread at a time.
class Reconciler {
 public:
  explicit Reconciler(WatchedRepo& repo, PassHost host = {});

  // One pass: does what is due, for a few seconds at most. Returns when the next is due. Never throws.
  Instant Reconcile(Instant now);

 private:
  // Something whose posts may be out of date. They are handled in this order.
  struct Job {
    enum class Kind { kCommand, kUrgentPull, kSummary, kPull, kSilence };

    Kind kind = Kind::kPull;
    int64_t number = 0;  // A command's id, a PR's number or a nightly's place.
    std::string branch, commit;

    auto operator<=>(const Job&) const = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
  };

  struct JobState {
    Backoff backoff;
    Instant due_since;
    std::shared_ptr<JobTrace> trace;  // Only with NIGHTJAR_PERF_METRICS.
  };

  // Runs `work`. If it throws, notes the error under `stage`, backs off and returns false.
  bool Attempt(const char* stage, Backoff& backoff, const std::function<void()>& work);
  void TakeLease();
  void Poll();
  void PollWarehouse();
  void Fetch();
  void NoteMirrorCurrent();
  // Makes the job due now, unless it is backing off after a failure.
  void Queue(const Job& job);
  void QueueChanges();
  void QueuePull(RepoFacts& facts, TrackedBranch& branch, const PlacedPull& pull);
  void QueueSummaries(const Project& project, int from);
  void QueueCommands();
  void Publish();
  std::optional<Instant> Run(const Job& job);
  void ReportQueue();
  Instant NextDue() const;
  // The pass's time, moved on by how long the pass has taken.
  Instant Clock() const;

  WatchedRepo& repo_;
  const PassHost host_;
  std::shared_ptr<PerfRecorder> perf_;  // Only with NIGHTJAR_PERF_METRICS.
  ForgeRepo forge_;
  Lease lease_;
  Poller poller_;
  MirrorKeeper mirror_;
  Outbox outbox_;
  PullPublisher pulls_;
  NightlyPublisher nightlies_;
  std::unique_ptr<WarehouseSource> warehouse_;  // Null if the repository has none.

  Instant began_;
  std::chrono::nanoseconds host_began_{};
  bool synced_ = false;
  bool leading_ = false;
  bool identified_ = false;
  bool shut_out_ = false;  // A poll has been refused since the last that passed.
  bool fetch_wanted_ = true;
  int64_t fetches_done_ = 0;
  Instant last_fetch_, next_routine_fetch_;
  Backoff store_, poll_, commands_poll_, import_, complete_, fetch_, publish_;
  std::set<int> to_complete_;
  std::optional<std::set<int>> commented_;  // Their comments are kept right, even if from before `comment_since`.
  std::map<Job, JobState> jobs_;
  std::optional<Job> rested_at_;
  std::map<int64_t, ChatCommand> commands_;
};

}  // namespace nightjar
