#include "bot/reconcile/perf_recorder.h"

#include <doctest/doctest.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace nightjar {
namespace {

using namespace std::chrono_literals;

struct RecorderFixture {
  void Spend(Stage stage, std::chrono::nanoseconds time) {
    Timed(stage, [&] { now += time; });
  }

  nlohmann::json Last(const std::string& key, const std::string& value) const {
    nlohmann::json found;
    for (const nlohmann::json& event : events) {
      if (event.value(key, "") == value) found = event;
    }
    return found;
  }

  std::chrono::nanoseconds now = 1h;
  std::vector<nlohmann::json> events;
  PerfRecorder recorder{{[this] { return now; }, [this](auto json) { events.push_back(nlohmann::json::parse(json)); }}};
};

TEST_CASE_FIXTURE(RecorderFixture, "a pass emits one event for each stage, timed by the host's clock") {
  {
    const PerfRecorder::Pass pass(recorder);
    const StageTimer publish(Stage::kPublish);
    now += 5ms;
    for (const auto time : {10us, 11us, 100us, 2'000'000us}) Spend(Stage::kStore, time);
    now += 2ms;
  }
  Spend(Stage::kStore, 1s);
  CHECK(events.size() == 7);
  CHECK(Last("stage", "publish")["elapsed_us"] == 7000);
  CHECK(Last("stage", "store") == R"({"event": "perf.stage", "pass": 1, "stage": "store", "stop": "done", "calls": 4,
      "elapsed_us": 2000121, "failed_calls": 0, "calls_by_us": {"10": 1, "100": 2, "more": 1}})"_json);
  CHECK(Last("stage", "poll") == R"({"event": "perf.stage", "pass": 1, "stage": "poll", "stop": "not_due"})"_json);
}

TEST_CASE_FIXTURE(RecorderFixture, "a stage says why it stopped, and the next pass starts afresh") {
  {
    const PerfRecorder::Pass pass(recorder);
    CHECK_THROWS(Timed(Stage::kFetch, [] { throw std::runtime_error("acme/secret is gone"); }));
    Spend(Stage::kPublish, 3s);
    recorder.Stop(Stage::kPublish, StopReason::kOutOfTime);
  }
  CHECK(Last("stage", "fetch")["stop"] == "failed");
  CHECK(Last("stage", "publish")["stop"] == "out_of_time");
  { const PerfRecorder::Pass pass(recorder); }
  CHECK(Last("stage", "publish")["stop"] == "not_due");
  CHECK_FALSE(Last("stage", "fetch").contains("calls"));
}

TEST_CASE_FIXTURE(RecorderFixture, "a job's one summary tells a late timer from a wait behind other work") {
  {
    JobTrace job(recorder, "pull", "acme/secret 12");
    {
      const PerfRecorder::Pass pass(recorder);
      now += 1ms;
      job.BeginAttempt();
      Spend(Stage::kStore, 2ms);
      job.EndAttempt(true, 100ms);
      now += 130ms;  // Other work overruns the timer by 30 ms.
    }
    now += 7ms;
    const PerfRecorder::Pass pass(recorder);
    Spend(Stage::kStore, 20ms);
    job.BeginAttempt();
    job.EndAttempt(false, std::nullopt);
    CHECK(Last("event", "perf.job").is_null());
  }
  CHECK(events.size() == 15);
  nlohmann::json summary = events.back();
  CHECK(summary["job"].get<std::string>().size() == 8);
  summary.erase("job");
  CHECK(summary == R"({"event": "perf.job", "kind": "pull", "outcome": "done", "elapsed_us": 160000, "attempts": 2,
      "failed_attempts": 1, "store_calls": 1, "work_us": 2000, "behind_us": 51000, "timer_late_us": 7000})"_json);
}

TEST_CASE_FIXTURE(RecorderFixture, "a job's summary leaves out what did not happen") {
  { const JobTrace never_run(recorder, "summary", "1"); }
  CHECK(events.back()["outcome"] == "dropped");
  CHECK_FALSE(events.back().contains("work_us"));
  {
    JobTrace woken_early(recorder, "pull", "2");
    woken_early.BeginAttempt();
    woken_early.EndAttempt(false, 1h);
    now += 1s;
    woken_early.DueNow();
    now += 3ms;
    woken_early.BeginAttempt();
    woken_early.EndAttempt(false, std::nullopt);
  }
  CHECK(events.back()["behind_us"] == 3000);
  CHECK_FALSE(events.back().contains("timer_late_us"));
}

TEST_CASE("a sink that fails loses only its events") {
  int offered = 0;
  PerfRecorder recorder({.sink = [&](std::string_view) { throw std::runtime_error(std::to_string(++offered)); }});
  { const PerfRecorder::Pass pass(recorder); }
  CHECK(offered == 7);
}

}  // namespace
}  // namespace nightjar
