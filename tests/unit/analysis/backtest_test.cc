#include "analysis/tuning/backtest.h"

#include <doctest/doctest.h>

#include "analysis/simulated_suite.h"
#include "base/error.h"

namespace nightjar {
namespace {

const Series kReplayedTime{.scenario = "parse", .metric = "time"};

// Of 40 nights, the first 10 lack a history and the last 9 lack hindsight.
constexpr int kReplayable = 21;

Backtest BacktestOf(const std::vector<double>& values, const BacktestOptions& options = {}) {
  return RunBacktest(*SimulatedHistory(values.size()).Add(kReplayedTime, values).Publish().snapshot, options);
}

}  // namespace

TEST_CASE("on a steady history the learned judge catches what the bands let through") {
  const Backtest backtest = BacktestOf(LevelsOf({{40, 100}}));
  CHECK(backtest.nights == kReplayable);
  CHECK(backtest.first_place == Place(10));
  CHECK(backtest.last_place == Place(30));
  for (const BacktestScore& score : backtest.scores) {
    CHECK(score.false_flags.count == 0);
    CHECK(score.caught[1] == Share{score.judge == JudgeKind::kBands ? 0 : kReplayable, kReplayable});
    CHECK(score.noticed[1].Pct() == 100);
    CHECK(score.caught[2].Pct() == 100);
  }
}

TEST_CASE("a planted slowdown lowers a throughput, and the judge that the rules do not name is tried too") {
  SimulatedHistory history(40, ReadRules("keeper"));
  history.Add({.scenario = "serve", .metric = "rps"}, LevelsOf({{40, 100}}));
  const Backtest backtest = RunBacktest(*history.Publish().snapshot, {});
  CHECK(backtest.scores[0].caught[0].Pct() == 0);
  CHECK(backtest.scores[0].caught[1].Pct() == 100);
  CHECK(backtest.scores[1].caught[0].Pct() == 100);
}

TEST_CASE("an alarm that was withdrawn has still reached its author") {
  const Backtest backtest = BacktestOf(LevelsOf({{20, 100}, {1, 150}, {19, 100}}));
  for (const BacktestScore& score : backtest.scores) CHECK(score.false_alarms.count == 1);
  CHECK(backtest.ends.false_alarms.count == 1);
  CHECK(backtest.ends.regressions.count == 0);
}

TEST_CASE("a night's alarm is not false if any series that it names lasted") {
  SimulatedHistory history(40);
  history.Add(kReplayedTime, LevelsOf({{20, 100}, {20, 150}}));
  history.Add({.scenario = "other", .metric = "time"}, LevelsOf({{20, 100}, {1, 150}, {19, 100}}));
  const Backtest backtest = RunBacktest(*history.Publish().snapshot, {});
  for (const BacktestScore& score : backtest.scores) {
    CHECK(score.alarms.count == 1);
    CHECK(score.false_alarms.count == 0);
  }
  CHECK(backtest.ends.clear_steps == Share{1, 1});
}

TEST_CASE("a backtest's alarms are those that the nights, judged as they came, had raised") {
  SimulatedNoise noise(4);
  SimulatedColumns columns = ColumnsAround(6, LevelsOf({{50, 100}}), 2);
  for (auto& values : columns) {
    for (double& value : values) value *= noise.Chance(0.04) ? 1.3 * noise.Factor(10) : 1;
  }
  int alarms = 0;
  for (size_t night = 10; night <= 40; ++night) {
    SimulatedColumns at_hand = columns;
    for (auto& values : at_hand) values.resize(night + 1);
    alarms += SimulatedSuite(at_hand).At(night).verdict == Verdict::kRegression ? 1 : 0;
  }
  CHECK(alarms > 0);
  CHECK(RunBacktest(SimulatedSuite(columns).assessor().snapshot(), {}).scores[1].alarms == Share{alarms, 31});
}

TEST_CASE("a backtest counts no alarm that a witness clears") {
  SimulatedHistory history(40, ReadRules("keeper"));
  history.Add({.scenario = "read-no-fault", .metric = "peak_mem_gb"}, LevelsOf({{20, 10}, {1, 20}, {19, 10}}));
  CHECK(RunBacktest(*history.Publish().snapshot, {}).scores[0].alarms.count == 1);
  history.Add({.scenario = "read-no-fault", .metric = "KeeperApproximateDataSize"}, LevelsOf({{40, 5}}));
  CHECK(RunBacktest(*history.Publish().snapshot, {}).scores[0].alarms.count == 0);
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
  CHECK(latest.first_place == Place(26));
  CHECK(BacktestOf(LevelsOf({{17, 100}})).nights == 1);
  CHECK_THROWS_WITH_AS(BacktestOf(LevelsOf({{16, 100}})), doctest::Contains("17 nightlies"), InputError);
  CHECK(BacktestOf(LevelsOf({{20, 1.7e308}})).nights == 1);
  CHECK(!BacktestOf(LevelsOf({{40, 0}})).scores[0].caught[0].Pct());
}

}  // namespace nightjar
