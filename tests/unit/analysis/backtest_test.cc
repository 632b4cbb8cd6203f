#include "analysis/tuning/backtest.h"

#include <doctest/doctest.h>

#include "analysis/simulated_history.h"
#include "analysis/simulated_series.h"
#include "base/error.h"

namespace nightjar {
namespace {

const Series kReplayedTime{.scenario = "parse", .metric = "time"};

// Of 40 nights, the first 10 lack a history and the last 6 lack hindsight.
constexpr int kReplayable = 24;

Backtest BacktestOf(const std::vector<double>& values, const BacktestOptions& options = {}) {
  return RunBacktest(*SimulatedHistory(values.size()).Add(kReplayedTime, values).Publish().snapshot, options);
}

}  // namespace

TEST_CASE("on a steady history the learned judge catches what the bands let through") {
  const Backtest backtest = BacktestOf(LevelsOf({{40, 100}}));
  CHECK(backtest.nights == kReplayable);
  CHECK(backtest.first_place == Place(10));
  CHECK(backtest.last_place == Place(33));
  for (const BacktestScore& score : backtest.scores) {
    CHECK(score.false_flags == 0);
    const int expected = score.judge == JudgeKind::kBands ? 0 : kReplayable;
    CHECK(score.caught == std::array{expected, expected});
  }
}

TEST_CASE("a planted slowdown lowers a throughput") {
  SimulatedHistory history(40);
  history.Add({.scenario = "serve", .metric = "rps"}, LevelsOf({{40, 100}}));
  CHECK(RunBacktest(*history.Publish().snapshot, {}).scores[0].caught == std::array{0, kReplayable});
}

TEST_CASE("a replayed night does not see the next one") {
  const auto [bands, first, second] = BacktestOf(LevelsOf({{20, 100}, {1, 150}, {19, 100}})).scores;
  CHECK(bands.false_alarms == 1);
  CHECK(first.false_alarms == 1);
  CHECK(second.false_alarms == 0);
}

TEST_CASE("an alarm at a real step is not false") {
  SimulatedHistory history(40);
  history.Add(kReplayedTime, LevelsOf({{20, 100}, {20, 150}}));
  history.Add({.scenario = "other", .metric = "time"}, LevelsOf({{40, 100}}));
  for (const BacktestScore& score : RunBacktest(*history.Publish().snapshot, {}).scores) {
    CHECK(score.alarms == 1);
    CHECK(score.false_alarms == 0);
  }
}

TEST_CASE("a backtest counts no alarm that a witness clears") {
  SimulatedHistory history(40, ReadRules("keeper"));
  history.Add({.scenario = "read-no-fault", .metric = "peak_mem_gb"}, LevelsOf({{20, 10}, {1, 20}, {19, 10}}));
  CHECK(RunBacktest(*history.Publish().snapshot, {}).scores[0].alarms == 1);
  history.Add({.scenario = "read-no-fault", .metric = "KeeperApproximateDataSize"}, LevelsOf({{40, 5}}));
  CHECK(RunBacktest(*history.Publish().snapshot, {}).scores[0].alarms == 0);
}

TEST_CASE("a backtest depends on its seed, and not on the order of its series") {
  const auto caught = [](bool reversed, uint32_t seed) {
    SimulatedHistory history(100);
    for (const bool noisy : {reversed, !reversed}) {
      history.Add({.scenario = noisy ? "noisy" : "calm", .metric = "time"},
                  SimulatedNoise(1).Around(LevelsOf({{100, 100}}), noisy ? 5 : 0.5));
    }
    return RunBacktest(*history.Publish().snapshot, {.seed = seed}).scores[1].caught;
  };
  CHECK(caught(false, 1) == caught(true, 1));
  CHECK((caught(false, 1) != caught(false, 2) || caught(false, 1) != caught(false, 3)));
}

TEST_CASE("a backtest keeps to the latest nights, and refuses a history that has none") {
  const Backtest latest = BacktestOf(LevelsOf({{40, 100}}), {.nights = 5});
  CHECK(latest.nights == 5);
  CHECK(latest.first_place == Place(29));
  CHECK(BacktestOf(LevelsOf({{17, 100}})).nights == 1);
  CHECK_THROWS_WITH_AS(BacktestOf(LevelsOf({{16, 100}})), doctest::Contains("17 nightlies"), InputError);
  CHECK_THROWS_AS(BacktestOf(LevelsOf({{40, 0}})), InputError);
}

}  // namespace nightjar
