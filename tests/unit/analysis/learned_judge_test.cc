#include "analysis/judge/learned_judge.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/simulated_series.h"

namespace nightjar {
namespace {

using SimulatedSuite = std::vector<std::vector<double>>;

// Every series ran every night.
std::vector<std::optional<LearnedFinding>> JudgeSuite(const SimulatedSuite& suite, size_t post,
                                                      Direction better = Direction::kLower) {
  std::vector<Place> places(suite.front().size());
  std::iota(places.begin(), places.end(), Place(0));
  std::vector<SeriesStep> steps;
  for (const auto& values : suite) steps.push_back({values, places, post, better});
  return JudgeSteps(steps, GenericLearnedRules());
}

LearnedFinding JudgeAlone(const std::vector<double>& values, size_t post, Direction better = Direction::kLower) {
  return JudgeSuite({values}, post, better).front().value();
}

// The step to the first of `next`.
LearnedFinding JudgeNext(std::vector<double> history, const std::vector<double>& next,
                         Direction better = Direction::kLower) {
  const size_t post = history.size();
  history.insert(history.end(), next.begin(), next.end());
  return JudgeAlone(history, post, better);
}

std::vector<double> SteadyHistory(double noise_pct = 1) {
  return SimulatedNoise(1).Around(LevelsOf({{40, 100}}), noise_pct);
}

SimulatedSuite SuiteAround(int series, const std::vector<double>& levels, double noise_pct) {
  SimulatedNoise noise(2);
  SimulatedSuite suite(series);
  for (auto& values : suite) values = noise.Around(levels, noise_pct);
  return suite;
}

int CountWith(const std::vector<std::optional<LearnedFinding>>& findings, Status status) {
  return std::ranges::count_if(findings, [&](const auto& finding) { return finding.value().status == status; });
}

}  // namespace

TEST_CASE("a step is unconfirmed after one nightly, then confirmed or recovered") {
  const LearnedFinding first = JudgeNext(SteadyHistory(), {112});
  CHECK(first.status == Status::kRegression);
  CHECK(first.confirmation == Confirmation::kUnconfirmed);
  CHECK(first.baseline == doctest::Approx(100).epsilon(0.01));

  const LearnedFinding stayed = JudgeNext(SteadyHistory(), {112, 111});
  CHECK(stayed.status == Status::kRegression);
  CHECK(stayed.confirmation == Confirmation::kConfirmed);

  for (const double spike : {112.0, 1000.0}) {
    const LearnedFinding gone = JudgeNext(SteadyHistory(), {spike, 102});
    CHECK(gone.status == Status::kClean);
    CHECK(gone.confirmation == Confirmation::kRecovered);
  }
}

TEST_CASE("the learned judge follows the direction of a series") {
  CHECK(JudgeNext(SteadyHistory(), {88}, Direction::kHigher).status == Status::kRegression);
  CHECK(JudgeNext(SteadyHistory(), {88}, Direction::kHigher).baseline == doctest::Approx(100).epsilon(0.01));
  for (const auto& [value, better] : {std::pair{112.0, Direction::kHigher}, {88.0, Direction::kLower}}) {
    const LearnedFinding finding = JudgeNext(SteadyHistory(), {value}, better);
    CHECK(finding.status == Status::kClean);
    CHECK(finding.improved);
    CHECK(!finding.confirmation);
  }
}

TEST_CASE("a regression that a later PR fixes stays confirmed, and the fix is an improvement") {
  for (const int nights : {2, 3, 8}) {
    CAPTURE(nights);
    const auto values = SimulatedNoise(3).Around(LevelsOf({{30, 100}, {nights, 900}, {6, 100}}), 1);
    CHECK(JudgeAlone(values, 30).status == Status::kRegression);
    CHECK(JudgeAlone(values, 30).confirmation == Confirmation::kConfirmed);
    CHECK(JudgeAlone(values, 30 + nights).improved);
  }
}

TEST_CASE("only the window of a step is blamed for it") {
  const auto values = SimulatedNoise(4).Around(LevelsOf({{30, 100}, {20, 125}}), 2.5);
  for (size_t post = 20; post < values.size(); ++post) {
    CAPTURE(post);
    CHECK(JudgeAlone(values, post).status == (post == 30 ? Status::kRegression : Status::kClean));
  }
}

TEST_CASE("steps on two nights in a row are both found") {
  const auto values = SimulatedNoise(5).Around(LevelsOf({{30, 100}, {1, 200}, {3, 230}}), 1);
  CHECK(JudgeAlone(values, 30).status == Status::kRegression);
  CHECK(JudgeAlone(values, 31).status == Status::kRegression);
}

TEST_CASE("one bad night makes no hero, and one lucky night no villain") {
  for (const double odd : {140.0, 70.0}) {
    const auto values = SimulatedNoise(6).Around(LevelsOf({{30, 100}, {1, odd}, {1, 100}}), 1);
    const LearnedFinding after = JudgeAlone(values, 31);
    CHECK(after.status == Status::kClean);
    CHECK(!after.improved);
    CHECK(after.rebound);
  }
  CHECK(!JudgeNext(SteadyHistory(), {70, 100}).improved);
}

TEST_CASE("a change under the least that counts is never a regression") {
  const auto constant = LevelsOf({{30, 100}});
  CHECK(JudgeNext(constant, {100, 100}).status == Status::kClean);
  CHECK(JudgeNext(constant, {104.9, 104.9, 104.9}).status == Status::kClean);
  CHECK(JudgeNext(constant, {95.1, 95.1}, Direction::kHigher).status == Status::kClean);
  CHECK(JudgeNext(constant, {105}).status == Status::kRegression);
  CHECK(JudgeNext(constant, {95}, Direction::kHigher).status == Status::kRegression);
}

TEST_CASE("past steps and a past outlier do not blind the judge") {
  const auto stepped = SimulatedNoise(7).Around(LevelsOf({{10, 300}, {12, 40}, {9, 70}, {8, 160}, {5, 100}}), 1);
  CHECK(JudgeNext(stepped, {110}).status == Status::kRegression);
  auto spiked = SteadyHistory();
  spiked[33] = 5000;
  CHECK(JudgeNext(spiked, {110}).status == Status::kRegression);
}

TEST_CASE("a series that often spikes needs a second night") {
  auto history = SteadyHistory();
  history[8] = 150;
  history[21] = 135;
  history[30] = 180;
  CHECK(JudgeNext(history, {120}).status == Status::kClean);
  CHECK(JudgeNext(history, {120, 121}).status == Status::kRegression);
}

TEST_CASE("a two-valued series may take either value, but no worse") {
  for (const double share : {0.15, 0.5, 0.85}) {
    CAPTURE(share);
    SimulatedNoise noise(8);
    std::vector<double> history(50);
    for (double& value : history) value = (noise.Chance(share) ? 120 : 100) * noise.Factor(0.5);
    history.back() = 100;
    CHECK(JudgeNext(history, {120}).status == Status::kClean);
    CHECK(JudgeNext(history, {120, 120, 120}).status == Status::kClean);
    CHECK(JudgeNext(history, {165, 165}).status == Status::kRegression);
  }
}

TEST_CASE("a coarse series may tick") {
  auto history = LevelsOf({{40, 10}});
  history[12] = history[25] = 11;
  CHECK(JudgeNext(history, {11}).status == Status::kClean);
  CHECK(JudgeNext(history, {13}).status == Status::kRegression);
}

TEST_CASE("the judge follows noise that changes") {
  const auto alarms_in_50 = [](double early_pct, double late_pct) {
    SimulatedNoise noise(9);
    int alarms = 0;
    for (int trial = 0; trial < 50; ++trial) {
      std::vector<double> values(50, 100);
      for (size_t i = 0; i + 1 < values.size(); ++i) values[i] *= noise.Factor(i < 35 ? early_pct : late_pct);
      alarms += JudgeNext(values, {114}).status == Status::kRegression ? 1 : 0;
    }
    return alarms;
  };
  CHECK(alarms_in_50(12, 0.5) >= 40);
  CHECK(alarms_in_50(0.5, 6) <= 5);
}

TEST_CASE("a night on which the whole suite is slow is watched until the next one decides") {
  for (const double noise_pct : {0.0, 1.0}) {
    CAPTURE(noise_pct);
    const auto first = JudgeSuite(SuiteAround(12, LevelsOf({{30, 100}, {1, 125}}), noise_pct), 30);
    CHECK(CountWith(first, Status::kWatch) == 12);
    CHECK(first.front().value().machine_slow);

    const auto passed = JudgeSuite(SuiteAround(12, LevelsOf({{30, 100}, {1, 125}, {1, 100}}), noise_pct), 30);
    CHECK(CountWith(passed, Status::kClean) == 12);
    CHECK(passed.front().value().confirmation == Confirmation::kRecovered);

    const auto stayed = JudgeSuite(SuiteAround(12, LevelsOf({{30, 100}, {2, 125}}), noise_pct), 30);
    CHECK(CountWith(stayed, Status::kRegression) == 12);
    CHECK(!stayed.front().value().machine_slow);
  }
}

TEST_CASE("past slow nights do not hide a regression of the whole suite") {
  const auto levels = [](int after) {
    return LevelsOf({{10, 100}, {1, 125}, {12, 100}, {1, 126}, {15, 100}, {after, 125}});
  };
  CHECK(CountWith(JudgeSuite(SuiteAround(12, levels(1), 1), 39), Status::kWatch) == 12);
  CHECK(CountWith(JudgeSuite(SuiteAround(12, levels(2), 1), 39), Status::kRegression) == 12);
}

TEST_CASE("a suite of two is too small to blame the machine") {
  CHECK(CountWith(JudgeSuite(SuiteAround(2, LevelsOf({{30, 100}, {1, 125}}), 1), 30), Status::kRegression) == 2);
}

TEST_CASE("series that never vary do not outvote the timings on a slow night") {
  SimulatedSuite suite = SuiteAround(6, LevelsOf({{30, 100}, {1, 125}}), 1);
  suite.insert(suite.end(), 12, LevelsOf({{31, 64}}));
  CHECK(CountWith(JudgeSuite(suite, 30), Status::kWatch) == 6);
}

TEST_CASE("a series that is far slower than a slow machine explains is a regression") {
  SimulatedSuite suite = SuiteAround(12, LevelsOf({{30, 100}, {1, 112}}), 1);
  suite[3].back() = 250;
  const auto findings = JudgeSuite(suite, 30);
  CHECK(findings[3].value().status == Status::kRegression);
  CHECK(CountWith(findings, Status::kRegression) == 1);
}

TEST_CASE("a step smaller than the machine's own noise shows against the rest of the suite") {
  std::vector<double> machine = SimulatedNoise(10).Around(LevelsOf({{51, 100}}), 10);
  machine[49] = machine[50] = 100;
  SimulatedSuite suite = SuiteAround(20, machine, 1);
  suite[0].back() *= 1.15;
  CHECK(JudgeAlone(suite[0], 50).status == Status::kClean);
  CHECK(JudgeSuite(suite, 50)[0].value().status == Status::kRegression);
}

TEST_CASE("a fast machine on the next night does not pass for a recovery") {
  std::vector<double> machine = SimulatedNoise(10).Around(LevelsOf({{52, 100}}), 8);
  machine[49] = machine[50] = 100;
  machine[51] = 84;
  SimulatedSuite suite = SuiteAround(20, machine, 1);
  suite[0][50] *= 1.2;
  suite[0][51] *= 1.2;
  CHECK(JudgeSuite(suite, 50)[0].value().confirmation == Confirmation::kConfirmed);
}

TEST_CASE("it takes a larger step to stand out among more series") {
  const auto least_regression = [](int others) {
    SimulatedSuite suite(others + 1, LevelsOf({{41, 100}}));
    suite[0] = SteadyHistory(4);
    for (suite[0].push_back(100); JudgeSuite(suite, 40)[0].value().status != Status::kRegression;) ++suite[0].back();
    return suite[0].back();
  };
  CHECK(least_regression(300) >= least_regression(0) + 2);
}

TEST_CASE("the bands decide where the history is short or not positive") {
  CHECK(!JudgeSuite({LevelsOf({{9, 100}, {1, 200}})}, 9).front());
  CHECK(JudgeSuite({LevelsOf({{10, 100}, {1, 200}})}, 10).front());
  CHECK(!JudgeSuite({LevelsOf({{30, 0}, {1, 5}})}, 30).front());
  CHECK(!JudgeSuite({LevelsOf({{30, -100}, {1, -50}})}, 30).front());
  CHECK(!JudgeSuite({LevelsOf({{21, 0}, {9, 1}, {1, 3}})}, 30).front());
}

TEST_CASE("zero, negative and extreme values do no harm") {
  for (const double dead : {0.0, -3.0, 5e-324}) {
    CAPTURE(dead);
    CHECK(JudgeNext(SteadyHistory(), {dead}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(SteadyHistory(), {dead, 100}, Direction::kHigher).confirmation == Confirmation::kRecovered);
    auto history = SteadyHistory();
    history[30] = dead;
    CHECK(JudgeNext(history, {85}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(history, {115}).baseline == doctest::Approx(100).epsilon(0.01));
  }
  CHECK(JudgeNext(LevelsOf({{20, 1e-300}}), {1e300, 1e300}).status == Status::kRegression);
}

TEST_CASE("a series around zero is clean within its range, and left to the bands beyond it") {
  const auto judge = [](std::vector<double> values, double next) {
    values.push_back(next);
    return JudgeSuite({values}, values.size() - 1).front();
  };
  const std::vector<double> hovering = {0, -0.4, 0.5, 0, 99, -0.1, 0.3, 0, -0.5, 0.4, 0.002};
  CHECK(judge(hovering, 0.6).value().status == Status::kClean);
  CHECK_FALSE(judge(hovering, 20));
  CHECK_FALSE(judge(LevelsOf({{20, 0}}), 1));
}

TEST_CASE("the judge reads no further than its history and follow-up") {
  const LearnedRules& rules = GenericLearnedRules();
  auto values = SimulatedNoise(11).Around(LevelsOf({{30 + rules.history, 100}, {20, 112}}), 2);
  const size_t post = 30 + rules.history;
  const LearnedFinding finding = JudgeAlone(values, post);
  std::fill_n(values.begin(), 30, 7.0);
  std::fill(values.begin() + post + 1 + rules.follow_up, values.end(), 7.0);
  CHECK(JudgeAlone(values, post).baseline == finding.baseline);
  CHECK(JudgeAlone(values, post).confirmation == finding.confirmation);
}

TEST_CASE("noise alone rarely raises an alarm, whatever its size") {
  constexpr size_t kNights = 100;
  for (const double noise_pct : {0.2, 2.0, 5.0, 15.0}) {
    CAPTURE(noise_pct);
    const SimulatedSuite whole = SuiteAround(10, LevelsOf({{50 + kNights, 100}}), noise_pct);
    int flagged = 0;
    for (size_t post = 50; post < 50 + kNights; ++post) {
      SimulatedSuite at_hand = whole;
      for (auto& values : at_hand) values.resize(post + 1);
      flagged += 10 - CountWith(JudgeSuite(at_hand, post), Status::kClean);
    }
    CHECK(flagged <= 4);
  }
}

TEST_CASE("the usual noise covers most nightly changes, and leaves out past steps") {
  const auto usual = [](const std::vector<double>& values) {
    const std::vector<Place> places(values.size());
    return UsualNoisePct({values, places, values.size() - 1}, GenericLearnedRules());
  };
  // Nine in ten changes of a 1 % noise are within 1.645 * sqrt(2) %.
  const auto stepped = SimulatedNoise(12).Around(LevelsOf({{25, 300}, {25, 100}, {1, 900}}), 1);
  CHECK(usual(stepped).value() == doctest::Approx(2.33).epsilon(0.25));
  CHECK(usual(LevelsOf({{20, 5}})) == 0);
  CHECK(!usual(LevelsOf({{5, 5}})));
  CHECK(std::isfinite(usual(LevelsOf({{3, 1e-300}, {3, 1e300}, {3, 1e-300}, {3, 1e300}})).value()));
}

TEST_CASE("dead runs make no drop familiar, and only themselves expected") {
  for (const size_t every : {20, 8, 3}) {
    CAPTURE(every);
    auto history = SteadyHistory();
    for (size_t night = 1; night < history.size(); night += every) history[night] = 0;
    CHECK(JudgeNext(history, {20}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(history, {88}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(history, {0}, Direction::kHigher).status == Status::kWatch);
    CHECK(JudgeNext(history, {0, 0}, Direction::kHigher).status == Status::kRegression);
    CHECK_FALSE(JudgeNext(history, {0, 0}).improved);
  }
}

TEST_CASE("a stretch of zeros does not widen what the series may do after it") {
  CHECK(JudgeNext(LevelsOf({{4, 0}, {10, 1000}}), {100}, Direction::kHigher).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{15, 0}, {15, 1000}}), {1900}).status == Status::kRegression);
  CHECK_FALSE(JudgeSuite({LevelsOf({{9, 0}, {5, 1000}, {1, 100}})}, 14, Direction::kHigher).front());
  CHECK_FALSE(JudgeSuite({LevelsOf({{9, 0}, {5, 1000}, {1, 1900}})}, 14).front());
  CHECK(JudgeNext(LevelsOf({{9, 0}, {3, 1}, {9, 0}}), {1}).status == Status::kClean);
}

TEST_CASE("each step of a staircase is found on its first night") {
  auto history = SteadyHistory(0.5);
  for (const double step : {130, 170, 220, 290}) {
    CAPTURE(step);
    CHECK(JudgeNext(history, {step}).status == Status::kRegression);
    history.push_back(step);
  }
}

TEST_CASE("a slow machine explains only so much") {
  CHECK(CountWith(JudgeSuite(SuiteAround(8, LevelsOf({{30, 100}, {1, 180}}), 1), 30), Status::kWatch) == 8);
  for (const double level : {250, 10'000}) {
    const auto findings = JudgeSuite(SuiteAround(8, LevelsOf({{30, 100}, {1, level}}), 1), 30);
    CHECK(CountWith(findings, Status::kRegression) == 8);
    CHECK_FALSE(findings.front().value().machine_slow);
  }
}

}  // namespace nightjar
