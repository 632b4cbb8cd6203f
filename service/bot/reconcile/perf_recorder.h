#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/stages.h"
#include "bot/reconcile/pass_host.h"

// Every use of this file is written inside NIGHTJAR_PERF, so that without the option none of it is linked.
#ifdef NIGHTJAR_PERF_METRICS
#define NIGHTJAR_PERF(...) __VA_ARGS__
#else
#define NIGHTJAR_PERF(...)
#endif

namespace nightjar {

// A sink that writes each event as a line of standard error.
void WritePerfEvent(std::string_view json);

// Why a stage stopped in a pass.
enum class StopReason { kDone, kNotDue, kNotLeader, kFailed, kOutOfTime, kOutage, kAwaitingFacts, kStopping };

// Turns one reconciler's passes and jobs into events; docs/performance.md lists their fields. They hold constant
// names, counts, durations and a hash. A sink that throws loses its event and nothing else. One thread at a time.
class PerfRecorder {
 public:
  using Duration = std::chrono::nanoseconds;

  explicit PerfRecorder(PassHost host);
  PerfRecorder(const PerfRecorder&) = delete;

  // Watches this thread's stages while it lives, then emits an event for each stage of a pass.
  class Pass {
   public:
    explicit Pass(PerfRecorder& recorder);
    Pass(const Pass&) = delete;
    ~Pass();

   private:
    PerfRecorder& recorder_;
  };

  // Without this call, a stage's reason is kFailed, kDone or kNotDue, by what its timers saw.
  void Stop(Stage stage, StopReason reason) { stages_[static_cast<size_t>(stage)].stop = reason; }

 private:
  friend class JobTrace;

  // The upper bounds of the buckets, which are disjoint. One more takes the rest.
  static constexpr std::array<int64_t, 6> kBucketMicroseconds = {10, 100, 1000, 10'000, 100'000, 1'000'000};

  struct StageRecord {
    Duration elapsed{};
    int64_t calls = 0, failures = 0;
    std::array<int64_t, kBucketMicroseconds.size() + 1> buckets{};
    std::optional<StopReason> stop;
  };

  struct Call {
    Stage stage;
    Duration elapsed{};
  };

  void Cross(Stage stage, bool entering);
  void EmitStage(Stage stage) const;
  void Emit(std::string_view json) const;

  const PassHost host_;
  const StageWatcher watcher_;
  int64_t passes_ = 0;
  Duration pass_began_{}, last_pass_ended_{}, last_crossing_{};
  std::array<StageRecord, kStageCount> stages_;
  std::vector<Call> open_calls_;
};

// One job, from when it is queued. Its destructor emits the summary, so there is exactly one however the job ends.
class JobTrace {
 public:
  // `kind` is a constant. Only a truncated hash of `identity` is kept. `recorder` must outlive this.
  JobTrace(PerfRecorder& recorder, std::string_view kind, std::string_view identity);
  JobTrace(const JobTrace&) = delete;
  ~JobTrace();

  // New facts have ended its wait.
  void DueNow();
  void BeginAttempt();
  // With `again`, a timer is set for that long from now. Without, the job is done.
  void EndAttempt(bool failed, std::optional<PerfRecorder::Duration> again);

 private:
  using Duration = PerfRecorder::Duration;

  int64_t StoreCalls() const { return recorder_.stages_[static_cast<size_t>(Stage::kStore)].calls; }

  PerfRecorder& recorder_;
  const std::string_view kind_;
  const std::string hash_;
  const Duration queued_;
  Duration due_, attempt_began_{}, work_{}, behind_{};
  std::optional<Duration> timer_late_;
  int64_t attempts_ = 0, failures_ = 0, store_calls_ = 0;
  bool on_timer_ = false, done_ = false;
};

}  // namespace nightjar
