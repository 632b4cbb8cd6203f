#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "bot/facts/watched_repo.h"
#include "bot/reconcile/pass_host.h"

namespace nightjar {

class PerfRecorder;

// What the stages of a reconciler share: the time of the pass under way, and one way to handle a failure.
class Pass {
 public:
  Pass(WatchedRepo& watched, PassHost host);

  void Begin(Instant now);
  Instant Began() const { return began_; }
  // The pass's time, moved on by how long the pass has taken.
  Instant Now() const;
  Instant NextPoll() const { return Now() + repo.shared.config.poll_interval; }

  // Runs `work`. If it throws, notes the error under `stage`, backs off and returns false.
  bool Attempt(const char* stage, Backoff& backoff, const std::function<void()>& work);
  // The same for work that needs only the store. All stages back off from that together.
  bool AttemptStore(const std::function<void()>& work) { return Attempt("store", store_backoff, work); }

  WatchedRepo& repo;
  Backoff store_backoff;
  std::shared_ptr<PerfRecorder> perf;  // Only with NIGHTJAR_PERF_METRICS.

 private:
  const PassHost host_;
  Instant began_;
  std::chrono::nanoseconds host_began_{};
};

}  // namespace nightjar
