#include "bot/reconcile/perf_recorder.h"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <utility>

#include "base/crypto.h"
#include "base/json_writer.h"

namespace nightjar {
namespace {

int64_t Microseconds(std::chrono::nanoseconds duration) {
  return std::chrono::round<std::chrono::microseconds>(duration).count();
}

std::string_view Name(StopReason reason) {
  constexpr std::array<std::string_view, 8> kNames = {"done",        "not_due", "not_leader",     "failed",
                                                      "out_of_time", "outage",  "awaiting_facts", "stopping"};
  return kNames.at(static_cast<size_t>(reason));
}

}  // namespace

void WritePerfEvent(std::string_view json) { std::fputs((std::string(json) + '\n').c_str(), stderr); }

PerfRecorder::PerfRecorder(PassHost host)
    : host_(std::move(host)), watcher_([this](Stage stage, bool entering) { Cross(stage, entering); }) {}

PerfRecorder::Pass::Pass(PerfRecorder& recorder) : recorder_(recorder) {
  ++recorder.passes_;
  recorder.stages_ = {};
  recorder.pass_began_ = recorder.host_.clock();
  WatchStages(&recorder.watcher_);
}

PerfRecorder::Pass::~Pass() {
  WatchStages(nullptr);
  for (const Stage stage :
       {Stage::kPoll, Stage::kFetch, Stage::kMap, Stage::kCompare, Stage::kRender, Stage::kPublish, Stage::kStore}) {
    recorder_.EmitStage(stage);
  }
  recorder_.last_pass_ended_ = recorder_.host_.clock();
}

void PerfRecorder::Cross(Stage stage, bool entering) {
  const Duration now = host_.clock();
  if (!open_calls_.empty()) open_calls_.back().elapsed += now - last_crossing_;
  last_crossing_ = now;
  if (entering) return open_calls_.push_back({stage});
  const Duration elapsed = open_calls_.back().elapsed;
  open_calls_.pop_back();
  StageRecord& record = stages_[static_cast<size_t>(stage)];
  record.elapsed += elapsed;
  ++record.calls;
  if (std::uncaught_exceptions() > 0) ++record.failures;
  const auto bucket = std::lower_bound(kBucketMicroseconds.begin(), kBucketMicroseconds.end(), Microseconds(elapsed));
  ++record.buckets[bucket - kBucketMicroseconds.begin()];
}

void PerfRecorder::EmitStage(Stage stage) const {
  const StageRecord& record = stages_[static_cast<size_t>(stage)];
  const StopReason seen = record.failures > 0 ? StopReason::kFailed
                          : record.calls > 0  ? StopReason::kDone
                                              : StopReason::kNotDue;
  std::string text;
  JsonWriter json(text);
  json.BeginObject().Field("event", "perf.stage").Field("pass", passes_).Field("stage", nightjar::Name(stage));
  json.Field("stop", Name(record.stop.value_or(seen)));
  if (record.calls > 0) {
    json.Field("elapsed_us", Microseconds(record.elapsed)).Field("calls", record.calls);
    json.Field("failed_calls", record.failures).Key("calls_by_us").BeginObject();
    for (size_t i = 0; i < record.buckets.size(); ++i) {
      if (record.buckets[i] == 0) continue;
      json.Field(i < kBucketMicroseconds.size() ? std::to_string(kBucketMicroseconds[i]) : "more", record.buckets[i]);
    }
    json.EndObject();
  }
  json.EndObject();
  Emit(text);
}

void PerfRecorder::Emit(std::string_view json) const {
  try {
    if (host_.sink) host_.sink(json);
  } catch (const std::exception&) {
    // Measuring must not change what the service does.
    return;
  }
}

JobTrace::JobTrace(PerfRecorder& recorder, std::string_view kind, std::string_view identity)
    : recorder_(recorder),
      kind_(kind),
      hash_(Sha256(identity).substr(0, 8)),
      queued_(recorder.host_.clock()),
      due_(queued_) {}

void JobTrace::DueNow() {
  const Duration now = recorder_.host_.clock();
  if (due_ <= now) return;
  due_ = now;
  on_timer_ = false;
}

void JobTrace::BeginAttempt() {
  attempt_began_ = recorder_.host_.clock();
  // The timer is to blame only while the thread slept. For the rest of the wait it was busy.
  Duration late{};
  if (on_timer_) {
    late = std::max(Duration(), recorder_.pass_began_ - std::max(due_, recorder_.last_pass_ended_));
    timer_late_ = timer_late_.value_or(Duration()) + late;
  }
  behind_ += std::max(Duration(), attempt_began_ - due_ - late);
  ++attempts_;
  store_calls_ -= StoreCalls();
}

void JobTrace::EndAttempt(bool failed, std::optional<Duration> again) {
  const Duration now = recorder_.host_.clock();
  work_ += now - attempt_began_;
  store_calls_ += StoreCalls();
  if (failed) ++failures_;
  due_ = now + again.value_or(Duration());
  on_timer_ = again.has_value();
  done_ = !again;
}

JobTrace::~JobTrace() {
  std::string text;
  JsonWriter json(text);
  json.BeginObject().Field("event", "perf.job").Field("job", hash_).Field("kind", kind_);
  json.Field("outcome", done_ ? "done" : "dropped")
      .Field("elapsed_us", Microseconds(recorder_.host_.clock() - queued_));
  if (attempts_ > 0) {
    json.Field("attempts", attempts_).Field("failed_attempts", failures_).Field("store_calls", store_calls_);
    json.Field("work_us", Microseconds(work_)).Field("behind_us", Microseconds(behind_));
  }
  if (timer_late_) json.Field("timer_late_us", Microseconds(*timer_late_));
  json.EndObject();
  recorder_.Emit(text);
}

}  // namespace nightjar
