// One series by itself. suite_judging_test.cc has what needs a suite, and alarm_budget_test.cc the budget.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "analysis/judge/usual_noise.h"
#include "analysis/simulated_suite.h"

namespace nightjar {
namespace {

// With the budget lifted, so that what happened earlier in the series raises no bar.
Row JudgeAlone(const std::vector<double>& values, size_t post, Direction better = Direction::kLower) {
  SimulatedHistory history(static_cast<int>(values.size()), RulesFrom("learned.false_alarm_pct = 100"));
  history.Add({.scenario = "alone", .metric = "count", .direction = better}, values);
  Assessor assessor(history.Publish());
  return assessor.ForGap(NightlyIndex(static_cast<int>(post)), Detail::kFull)->rows.at(0);
}

// The step to the first of `next`.
Row JudgeNext(std::vector<double> history, const std::vector<double>& next, Direction better = Direction::kLower) {
  const size_t post = history.size();
  history.insert(history.end(), next.begin(), next.end());
  return JudgeAlone(history, post, better);
}

std::vector<double> SteadyHistory(double noise_pct = 1) {
  return SimulatedNoise(1).Around(LevelsOf({{40, 100}}), noise_pct);
}

}  // namespace

TEST_CASE("a step is unconfirmed after one nightly, then confirmed or recovered") {
  const Row first = JudgeNext(SteadyHistory(), {112});
  CHECK(first.status == Status::kRegression);
  CHECK(first.confirmation == Confirmation::kUnconfirmed);
  CHECK(first.baseline.value() == doctest::Approx(100).epsilon(0.01));

  const Row stayed = JudgeNext(SteadyHistory(), {112, 111});
  CHECK(stayed.status == Status::kRegression);
  CHECK(stayed.confirmation == Confirmation::kConfirmed);

  for (const double spike : {112.0, 1000.0}) {
    const Row gone = JudgeNext(SteadyHistory(), {spike, 102});
    CHECK(gone.status == Status::kClean);
    CHECK(gone.confirmation == Confirmation::kRecovered);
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
    const Row after = JudgeAlone(values, 31);
    CHECK(after.status == Status::kClean);
    CHECK(!after.improved);
    CHECK(after.notes.Has(Note::kRebound));
  }
  CHECK(!JudgeNext(SteadyHistory(), {70, 100}).improved);
}

TEST_CASE("past steps and a past outlier do not blind the judge") {
  const auto stepped = SimulatedNoise(7).Around(LevelsOf({{10, 300}, {12, 40}, {9, 70}, {8, 160}, {7, 100}}), 1);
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

TEST_CASE("each step of a staircase is found on its first night") {
  auto history = SteadyHistory(0.5);
  for (const double step : {130, 170, 220, 290}) {
    CAPTURE(step);
    CHECK(JudgeNext(history, {step}).status == Status::kRegression);
    history.push_back(step);
  }
}

TEST_CASE("the learned judge follows the direction of a series") {
  CHECK(JudgeNext(SteadyHistory(), {88}, Direction::kHigher).status == Status::kRegression);
  CHECK(JudgeNext(SteadyHistory(), {88}, Direction::kHigher).baseline.value() == doctest::Approx(100).epsilon(0.01));
  for (const auto& [value, better] : {std::pair{112.0, Direction::kHigher}, {88.0, Direction::kLower}}) {
    const Row row = JudgeNext(SteadyHistory(), {value}, better);
    CHECK(row.status == Status::kClean);
    CHECK(row.improved);
    CHECK(!row.confirmation);
  }
}

TEST_CASE("a regression that held for most of ten nights stays one after its fix, which is an improvement") {
  for (const int nights : {6, 8, 15}) {
    CAPTURE(nights);
    const auto values = SimulatedNoise(3).Around(LevelsOf({{30, 100}, {nights, 900}, {12, 100}}), 1);
    CHECK(JudgeAlone(values, 30).status == Status::kRegression);
    CHECK(JudgeAlone(values, 30).confirmation == Confirmation::kConfirmed);
    CHECK(JudgeAlone(values, 30 + nights).improved);
  }
}

TEST_CASE("an alarm that ends after two nights is withdrawn but not called clean, and after three it was real") {
  for (const int nights : {2, 3, 4}) {
    CAPTURE(nights);
    const auto values = SimulatedNoise(3).Around(LevelsOf({{30, 100}, {nights, 150}, {12, 100}}), 1);
    const Row row = JudgeAlone(values, 30);
    CHECK(row.status == (nights == 2 ? Status::kWatch : Status::kRegression));
    CHECK(row.confirmation == Confirmation::kRecovered);
    CHECK(!row.wait);
  }
}

TEST_CASE("later nightlies find a step that no single night showed, in its own window") {
  std::vector<double> values = LevelsOf({{40, 100}, {10, 110}});
  for (size_t night = 0; night < values.size(); ++night) values[night] += night % 2 == 0 ? -3 : 3;
  CHECK(JudgeAlone({values.begin(), values.begin() + 41}, 40).status == Status::kClean);
  for (size_t post = 35; post < values.size(); ++post) {
    CHECK(JudgeAlone(values, post).status == (post == 40 ? Status::kRegression : Status::kClean));
  }
  CHECK(JudgeAlone(values, 40).level.value() == doctest::Approx(110).epsilon(0.01));
}

TEST_CASE("a step whose first night lies halfway says that its date is in doubt") {
  const auto doubts = [](double first) {
    auto history = SteadyHistory(2);
    history.back() = 100;
    const Row row = JudgeNext(history, LevelsOf({{1, first}, {9, 110}}));
    CHECK(row.status == Status::kRegression);
    return row.notes.Has(Note::kUncertainNight);
  };
  CHECK(doubts(105));
  CHECK_FALSE(doubts(110));
}

TEST_CASE("a dip on the second night neither hides a step nor moves it") {
  const auto values = SimulatedNoise(13).Around(LevelsOf({{40, 100}, {1, 130}, {1, 100}, {8, 130}}), 1);
  CHECK(JudgeAlone(values, 40).status == Status::kRegression);
  CHECK(JudgeAlone(values, 42).status == Status::kClean);
}

TEST_CASE("a spike a few nights before a step is not blamed for it") {
  const auto values = SimulatedNoise(13).Around(LevelsOf({{40, 100}, {1, 130}, {2, 100}, {8, 130}}), 1);
  CHECK(JudgeAlone(values, 40).status == Status::kClean);
  CHECK(JudgeAlone(values, 43).status == Status::kRegression);
}

TEST_CASE("a change under the least that counts is never a regression") {
  const auto constant = LevelsOf({{30, 100}});
  CHECK(JudgeNext(constant, {100, 100}).status == Status::kClean);
  CHECK(JudgeNext(constant, {104.9, 104.9, 104.9}).status == Status::kClean);
  CHECK(JudgeNext(constant, {95.1, 95.1}, Direction::kHigher).status == Status::kClean);
  CHECK(JudgeNext(constant, {105}).status == Status::kRegression);
  CHECK(JudgeNext(constant, {95}, Direction::kHigher).status == Status::kRegression);
}

TEST_CASE("a band that the user wrote sets the least change, however small") {
  const auto after = [](double value) {
    return SimulatedSuite({LevelsOf({{20, 1000}, {3, value}})}, "metrics.time = {clean = 0.05, watch = 0.1}").RowAt(20);
  };
  CHECK(after(1000.4).status == Status::kClean);
  CHECK(after(1000.7).status == Status::kWatch);
  CHECK(after(1000.7).confirmation == Confirmation::kConfirmed);
  CHECK(after(1001.2).status == Status::kRegression);
}

TEST_CASE("a series' own rules say who judges it, and what is too small") {
  const auto under = [](const std::string& rules, double value) {
    return SimulatedSuite({LevelsOf({{20, 100}, {3, value}})}, rules).RowAt(20).status;
  };
  CHECK(under("[[series]]\nmin_change_pct = 1", 102) == Status::kRegression);
  CHECK(under("[[series]]\nmin_change_abs = 60", 150) == Status::kClean);
  CHECK(under("[[series]]\nmin_change_abs = 40", 150) == Status::kRegression);
  CHECK(under("[[series]]\njudge = 'bands'", 120) == Status::kWatch);
  CHECK(under("judge = 'bands'\n[[series]]\njudge = 'learned'", 108) == Status::kRegression);
}

TEST_CASE("a two-valued series may take either value, but no worse") {
  for (const double share : {0.15, 0.5, 0.85}) {
    CAPTURE(share);
    SimulatedNoise noise(8);
    std::vector<double> history(50);
    for (double& value : history) value = (noise.Chance(share) ? 120 : 100) * noise.Factor(0.5);
    history.back() = 100;
    CHECK(JudgeNext(history, {120}).status == Status::kClean);
    CHECK(JudgeNext(history, {120, 120}).status != Status::kRegression);
    CHECK(JudgeNext(history, {165, 165, 165}).status == Status::kRegression);
  }
}

TEST_CASE("a series that stays at either of two levels for days is a regression only once it stays for good") {
  const auto history =
      SimulatedNoise(14).Around(LevelsOf({{6, 100}, {6, 120}, {5, 100}, {4, 120}, {7, 100}, {5, 120}, {12, 100}}), 0.5);
  CHECK(JudgeNext(history, LevelsOf({{5, 120}})).status == Status::kClean);
  CHECK(JudgeNext(history, LevelsOf({{10, 120}})).status == Status::kRegression);
}

TEST_CASE("to lose a gain that is a few nights old is a watch") {
  CHECK(JudgeNext(LevelsOf({{30, 100}, {4, 50}}), {55, 55}).status == Status::kWatch);
  CHECK(JudgeNext(LevelsOf({{30, 100}, {2, 50}}), {100, 100}).status == Status::kWatch);
  const Row row = JudgeNext(LevelsOf({{30, 100}, {4, 50}}), LevelsOf({{10, 100}}));
  CHECK(row.status == Status::kWatch);
  CHECK(row.notes.Has(Note::kFamiliar));
}

TEST_CASE("the bands decide for a lone series until it has enough nightlies, before or after") {
  CHECK(JudgeNext(LevelsOf({{9, 100}}), {120}).notes.Has(Note::kShortHistory));
  CHECK(JudgeNext(LevelsOf({{9, 100}}), {120}).status == Status::kWatch);
  CHECK(JudgeNext(LevelsOf({{10, 100}}), {120}).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{3, 100}}), LevelsOf({{8, 120}})).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{3, 100}}), LevelsOf({{1, 150}, {7, 100}})).status == Status::kClean);
}

TEST_CASE("zero, negative and extreme values do no harm") {
  for (const double dead : {0.0, -3.0, 5e-324}) {
    CAPTURE(dead);
    CHECK(JudgeNext(SteadyHistory(), {dead}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(SteadyHistory(), {dead, 100}, Direction::kHigher).confirmation == Confirmation::kRecovered);
    auto history = SteadyHistory();
    history[30] = dead;
    CHECK(JudgeNext(history, {85}, Direction::kHigher).status == Status::kRegression);
    CHECK(JudgeNext(history, {115}).baseline.value() == doctest::Approx(100).epsilon(0.01));
  }
  CHECK(JudgeNext(LevelsOf({{20, 1e-300}}), {1e300, 1e300}).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{20, -1e-300}}), {1e300, 1e300}).status == Status::kRegression);
}

TEST_CASE("a step from zero is a regression, and a series around zero has its noise like any other") {
  CHECK(JudgeNext(LevelsOf({{20, 0}}), {500}).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{20, 1e6}, {20, 0}}), {4e4, 4e4}).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{20, 0}}), {500, 0}).status == Status::kClean);
  CHECK(JudgeNext(LevelsOf({{20, 0}}), {500}, Direction::kHigher).improved);
  CHECK(JudgeNext(LevelsOf({{20, -100}}), {-50}).status == Status::kRegression);
  const std::vector<double> hovering = {0, -0.4, 0.5, 0, 0.9, -0.1, 0.3, 0, -0.5, 0.4, 0, -0.2, 0.002};
  CHECK(JudgeNext(hovering, {0.6}).status == Status::kClean);
  CHECK(JudgeNext(hovering, {200, 210}).status == Status::kRegression);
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

TEST_CASE("a timing that is repaired after a week of zeros has not regressed") {
  CHECK(SimulatedSuite({LevelsOf({{20, 100}, {7, 0}, {3, 100}})}).RowAt(27).status == Status::kClean);
}

TEST_CASE("a stretch of zeros does not widen what the series may do after it") {
  CHECK(JudgeNext(LevelsOf({{4, 0}, {10, 1000}}), {100}, Direction::kHigher).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{15, 0}, {15, 1000}}), {1900}).status == Status::kRegression);
  CHECK(JudgeNext(LevelsOf({{9, 0}, {5, 1000}}), {1900}).status == Status::kRegression);
}

TEST_CASE("the judge reads no further than its follow-up") {
  auto values = SimulatedNoise(11).Around(LevelsOf({{30, 100}, {20, 112}}), 2);
  const Row row = JudgeAlone(values, 30);
  std::fill(values.begin() + 31 + GenericLearnedRules().follow_up, values.end(), 7.0);
  CHECK(JudgeAlone(values, 30).level == row.level);
  CHECK(JudgeAlone(values, 30).confirmation == Confirmation::kConfirmed);
}

TEST_CASE("the usual noise covers most nightly changes, and leaves out steps") {
  const auto usual = [](const std::vector<double>& values) { return UsualNoisePct(values, 6, GenericLearnedRules()); };
  // Nine in ten changes of a 1 % noise are within 1.645 * sqrt(2) %.
  const auto stepped = SimulatedNoise(12).Around(LevelsOf({{25, 300}, {25, 100}}), 1);
  CHECK(usual(stepped).value() == doctest::Approx(2.33).epsilon(0.25));
  CHECK(usual(LevelsOf({{4, 5}, {4, 9}})) == 0);
  CHECK(!usual(LevelsOf({{5, 5}})));
  CHECK(std::isfinite(usual(LevelsOf({{3, 1e-300}, {3, 1e300}, {3, 1e-300}, {3, 1e300}})).value()));
}

}  // namespace nightjar
