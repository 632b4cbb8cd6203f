#include <doctest/doctest.h>

#include "analysis/simulated_suite.h"
#include "analysis/tuning/backtest.h"

namespace nightjar {
namespace {

// Timings that now and then get 10 to 60 % slower for one to three nights, as on a shared runner.
SimulatedColumns WildColumns(int series, int nights, unsigned seed) {
  SimulatedColumns columns = ColumnsAround(series, LevelsOf({{nights, 100}}), 1, seed);
  std::mt19937 random(seed);
  for (int night = 0; night < nights; ++night) {
    if (random() % 3 != 0) continue;
    std::vector<double>& values = columns[1 + random() % (series - 1)];
    const double factor = 1.1 + static_cast<double>(random() % 50) / 100;
    const int length = random() % 4 == 0 ? 2 + static_cast<int>(random() % 2) : 1;
    for (int i = night; i < std::min(nights, night + length); ++i) values[i] *= factor;
  }
  return columns;
}

// The first series, which is never wild, steps at night 80.
SimulatedSuite StepInWildSuite(int nightlies_at_hand, const std::string& rules = "") {
  SimulatedColumns columns = WildColumns(30, 100, 1);
  StepFrom(columns[0], 80, 1.2);
  for (auto& values : columns) values.resize(80 + nightlies_at_hand);
  return SimulatedSuite(columns, rules);
}

}  // namespace

TEST_CASE("a wild suite keeps to the budget that it is given") {
  const SimulatedColumns columns = WildColumns(24, 260, 2);
  const auto false_pct = [&](int budget_pct) {
    SimulatedSuite suite(columns, fmt::format("learned.false_alarm_pct = {}", budget_pct));
    return RunBacktest(suite.assessor().snapshot(), {.nights = 200}).ends.false_alarms.Pct().value();
  };
  CHECK(false_pct(100) > 15);
  const double lax = false_pct(10);
  CHECK(lax <= 10);
  CHECK(lax > 4);
  CHECK(false_pct(4) <= 4);
}

TEST_CASE("a step waits in a wild suite, says for how long, and then is a regression") {
  SimulatedSuite first = StepInWildSuite(1);
  const Row row = first.RowAt(80);
  CHECK(row.status == Status::kWatch);
  CHECK(row.confirmation == Confirmation::kUnconfirmed);
  CHECK(row.wait.value().faded_nights > 3);
  CHECK(row.wait.value().record_nights == 79);
  CHECK_FALSE(first.At(80).final);
  CHECK(first.At(80).next_step == NextStep::kAwaitEvidence);

  CHECK(StepInWildSuite(1 + row.wait.value().nightlies).RowAt(80).status == Status::kRegression);
  CHECK(StepInWildSuite(1, "learned.false_alarm_pct = 100").RowAt(80).status == Status::kRegression);
}

TEST_CASE("an alarm on a step that stays is never taken back") {
  bool alarmed = false;
  for (int at_hand = 1; at_hand <= 11; ++at_hand) {
    const bool now = StepInWildSuite(at_hand).RowAt(80).status == Status::kRegression;
    CHECK(now >= alarmed);
    alarmed = now;
  }
  CHECK(alarmed);
}

TEST_CASE("one long episode does not make a steady suite wait") {
  SimulatedColumns columns = ColumnsAround(8, LevelsOf({{61, 100}}), 1);
  const std::vector<double> episode = {100, 100, 100, 130, 130, 170, 170, 220};
  for (size_t series = 1; series < 4; ++series) {
    for (size_t night = 0; night < episode.size(); ++night) columns[series][20 + series + night] *= episode[night];
  }
  StepFrom(columns[0], 60, 1.2);
  CHECK(SimulatedSuite(columns).RowAt(60).status == Status::kRegression);
}

TEST_CASE("normal noise leaves few nights red, whatever its size and however many series have it") {
  for (const auto& [series, noise_pct] : {std::pair{8, 2.0}, {60, 10.0}, {300, 2.0}}) {
    SimulatedSuite suite(ColumnsAround(series, LevelsOf({{50, 100}}), noise_pct));
    int red = 0;
    for (size_t night = 1; night < 50; ++night) red += suite.At(night).verdict == Verdict::kRegression ? 1 : 0;
    const int of_series = series;
    CAPTURE(of_series);
    CHECK(red <= 1);
  }
}

TEST_CASE("it takes more standard errors among more series, under a smaller budget, and at an early look") {
  LearnedRules rules = GenericLearnedRules();
  const Thresholds usual(100, rules);
  CHECK(usual.SignificantAtLast() == doctest::Approx(3.89).epsilon(0.002));
  CHECK(usual.SignificantAfter(1) > usual.SignificantAfter(3));
  CHECK(Thresholds(1000, rules).SignificantAtLast() == doctest::Approx(4.42).epsilon(0.002));
  rules.false_alarm_pct = 1;
  CHECK(Thresholds(100, rules).SignificantAtLast() > usual.SignificantAtLast());
  rules.false_alarm_pct = 100;
  CHECK(Thresholds(100, rules).SignificantAfter(1) == doctest::Approx(3.7));
}

TEST_CASE("a finding whose series has stopped keeps no PR open for ever") {
  World world("generic");
  const auto night = [&](const Measurements& values) {
    world.Merge(static_cast<int>(world.pulls.size()) + 1);
    world.Night(values);
  };
  for (int i = 0; i < 20; ++i) night({{"rps", i % 6 == 2 ? 0.0 : 1000}, {"rps", 1000, kReads}});
  night({{"rps", 0}, {"rps", 1000, kReads}});
  for (int i = 0; i < 14; ++i) {
    CHECK_FALSE(world.Of(21).final);
    night({{"rps", 1000, kReads}});
  }
  CHECK(world.Of(21).final);
  CHECK(world.VerdictOf(21) == "watch");
}

}  // namespace nightjar
