// What the learned judge makes of machines, reruns, and a suite's first nights.

#include <doctest/doctest.h>

#include <cmath>

#include "analysis/review/range.h"
#include "analysis/simulated_suite.h"

namespace nightjar {
namespace {

SimulatedSuite SuiteAround(int series, const std::vector<double>& levels, double noise_pct = 1) {
  return SimulatedSuite(ColumnsAround(series, levels, noise_pct));
}

// Thirty nights on one machine, and the rest on another.
SimulatedSuite AfterNewRunner(const SimulatedColumns& columns) {
  std::vector<std::string> machines(columns.front().size(), "new");
  std::fill_n(machines.begin(), 30, "old");
  return SimulatedSuite(columns, "", Direction::kLower, machines);
}

RangeReport WholeRange(SimulatedSuite& suite, int first, int last) {
  return JudgeRange(suite.assessor(), {.label = "a", .place = Place(first)}, {.label = "b", .place = Place(last)},
                    false);
}

}  // namespace

TEST_CASE("a night on which the whole suite is slow is watched until the next one decides") {
  SimulatedSuite first = SuiteAround(12, LevelsOf({{30, 100}, {1, 125}}));
  CHECK(first.CountAt(30, Status::kWatch) == 12);
  CHECK(first.RowAt(30).notes.Has(Note::kMachineSlow));
  CHECK_FALSE(first.At(30).final);

  SimulatedSuite passed = SuiteAround(12, LevelsOf({{30, 100}, {1, 125}, {1, 100}}));
  CHECK(passed.CountAt(30, Status::kClean) == 12);
  CHECK(passed.RowAt(30).confirmation == Confirmation::kRecovered);
  CHECK(passed.At(30).final);

  SimulatedSuite stayed = SuiteAround(12, LevelsOf({{30, 100}, {2, 125}}));
  CHECK(stayed.CountAt(30, Status::kRegression) == 12);
  CHECK_FALSE(stayed.RowAt(30).notes.Has(Note::kMachineSlow));
}

TEST_CASE("past slow nights only delay a regression of the whole suite") {
  const auto levels = LevelsOf({{10, 100}, {1, 125}, {12, 100}, {1, 126}, {15, 100}, {5, 125}});
  CHECK(SuiteAround(12, levels).CountAt(39, Status::kRegression) == 12);
}

TEST_CASE("a slow machine explains only so much, and only in a suite") {
  CHECK(SuiteAround(8, LevelsOf({{30, 100}, {1, 180}})).CountAt(30, Status::kWatch) == 8);
  CHECK(SuiteAround(8, LevelsOf({{30, 100}, {1, 250}})).CountAt(30, Status::kRegression) == 8);
  CHECK(SuiteAround(2, LevelsOf({{30, 100}, {1, 125}})).CountAt(30, Status::kRegression) == 2);

  SimulatedColumns columns = ColumnsAround(12, LevelsOf({{30, 100}, {1, 112}}), 1);
  columns[3].back() = 250;
  SimulatedSuite suite(columns);
  CHECK(suite.RowAt(30, 3).status == Status::kRegression);
  CHECK(suite.CountAt(30, Status::kRegression) == 1);
}

TEST_CASE("series that never vary do not outvote the timings on a slow night") {
  SimulatedColumns columns = ColumnsAround(6, LevelsOf({{30, 100}, {1, 125}}), 1);
  columns.insert(columns.end(), 12, LevelsOf({{31, 64}}));
  CHECK(SimulatedSuite(columns).CountAt(30, Status::kWatch) == 6);
}

TEST_CASE("a step smaller than the machine's own noise shows against the rest of the suite") {
  std::vector<double> machine = SimulatedNoise(10).Around(LevelsOf({{52, 100}}), 10);
  machine[49] = machine[50] = 100;
  machine[51] = 86;
  SimulatedColumns columns = ColumnsAround(20, machine, 1);
  StepFrom(columns[0], 50, 1.15);
  CHECK(SimulatedSuite({columns[0]}).RowAt(50).status == Status::kClean);
  CHECK(SimulatedSuite(columns).RowAt(50).status == Status::kRegression);
  CHECK(SimulatedSuite(columns).RowAt(50).confirmation == Confirmation::kConfirmed);
}

TEST_CASE("a series that the suite's improvement leaves behind has not regressed") {
  SimulatedColumns columns = ColumnsAround(12, LevelsOf({{30, 100}, {10, 70}}), 1);
  StepFrom(columns[0], 30, 100.0 / 70);
  SimulatedSuite suite(columns);
  CHECK(suite.At(30).verdict == Verdict::kClean);
  CHECK(suite.RowAt(30, 1).improved);
}

TEST_CASE("a pool of runners raises no alarm and blocks no release, named or not") {
  for (const bool named : {true, false}) {
    CAPTURE(named);
    std::mt19937 random(3);
    std::vector<double> levels;
    std::vector<std::string> machines;
    for (int night = 0; night < 60; ++night) {
      const unsigned runner = night < 3 ? 0 : night > 56 ? 2 : random() % 3;
      levels.push_back(100 * std::pow(1.25, runner));
      if (named) machines.push_back(std::to_string(runner));
    }
    SimulatedSuite suite(ColumnsAround(8, levels, 1), "", Direction::kLower, machines);
    const RangeReport range = WholeRange(suite, 0, 59);
    CHECK(range.gate == Gate::kShip);
    CHECK(range.rows.front().band == Status::kRegression);
    CHECK(range.rows.front().notes.Has(Note::kWithinNoise));
  }
}

TEST_CASE("the ends of a range still show steps that were each too small") {
  std::vector<double> levels = LevelsOf({{60, 100}});
  for (size_t night = 5; night < 55; night += 5) StepFrom(levels, night, 1.03);
  SimulatedSuite suite(ColumnsAround(1, levels, 0.3));
  CHECK(WholeRange(suite, 0, 59).rows.front().status == Status::kRegression);
}

TEST_CASE("each series has its own offset on each machine") {
  SimulatedColumns columns = ColumnsAround(2, LevelsOf({{42, 100}}), 1);
  std::vector<std::string> machines;
  for (size_t night = 0; night < 42; ++night) {
    machines.emplace_back(night % 3 == 0 ? "b" : "a");
    columns[0][night] *= night % 3 == 0 ? 1.6 : 1;
    columns[1][night] *= night % 3 == 0 ? 0.7 : 1;
  }
  StepFrom(columns[0], 40, 1.15);
  SimulatedSuite suite(columns, "", Direction::kLower, machines);
  CHECK(suite.RowAt(40).delta_pct < 0);
  CHECK(suite.RowAt(40).status == Status::kRegression);
  CHECK(suite.RowAt(40, 1).status == Status::kClean);
  CHECK(suite.At(39).verdict == Verdict::kClean);
}

TEST_CASE("a new runner blames nobody, and a step after it is found") {
  for (const int series : {2, 8}) {
    CAPTURE(series);
    SimulatedColumns columns = ColumnsAround(series, LevelsOf({{30, 100}, {15, 140}}), 1);
    StepFrom(columns[0], 36, 1.2);
    SimulatedSuite suite = AfterNewRunner(columns);
    CHECK(suite.CountAt(30, Status::kRegression) == 0);
    CHECK(suite.RowAt(30, 1).notes.Has(Note::kNewMachine));
    CHECK(suite.At(30).final);
    CHECK(suite.RowAt(36).status == Status::kRegression);
  }
}

TEST_CASE("a faster runner earns no credit and hides nothing, and a rerun of pre on it settles the doubt") {
  SimulatedColumns columns = ColumnsAround(8, LevelsOf({{30, 100}, {3, 60}}), 1);
  StepFrom(columns[0], 30, 1.5);
  SimulatedSuite suite = AfterNewRunner(columns);
  CHECK(suite.RowAt(30).status == Status::kWatch);
  CHECK(suite.CountAt(30, Status::kClean) == 7);
  CHECK_FALSE(suite.RowAt(30, 1).improved);
  CHECK(suite.At(30).blame == Blame::kRunner);
  CHECK(suite.At(30).next_step == NextStep::kCheckRunner);
  CHECK(AfterNewRunner(columns).Rerun(29, {90}, "new").RowAt(30).status == Status::kClean);
  CHECK(suite.Rerun(29, {60}, "new").RowAt(30).status == Status::kRegression);
}

TEST_CASE("a faster runner does not end an open regression") {
  SimulatedColumns columns = ColumnsAround(2, LevelsOf({{30, 100}, {6, 60}}), 1);
  StepFrom(columns[0], 20, 1.4);
  SimulatedSuite suite = AfterNewRunner(columns);
  CHECK(WholeRange(suite, 0, 35).regressions.at(0).state == TriageState::kOpen);
  StepFrom(columns[0], 34, 1 / 1.4);
  SimulatedSuite fixed = AfterNewRunner(columns);
  CHECK(WholeRange(fixed, 0, 35).regressions.at(0).state == TriageState::kRecovered);
}

TEST_CASE("a series that stands still while the suite slows down earns no credit") {
  SimulatedColumns columns = ColumnsAround(12, LevelsOf({{30, 100}, {3, 130}}), 1);
  StepFrom(columns[0], 30, 1 / 1.3);
  CHECK_FALSE(SimulatedSuite(columns).RowAt(30).Moved());
}

TEST_CASE("results that begin to name their machine have not changed it") {
  std::vector<std::string> machines(31);
  machines.back() = "named";
  const SimulatedColumns columns = ColumnsAround(1, LevelsOf({{30, 100}, {1, 150}}), 1);
  CHECK(SimulatedSuite(columns, "", Direction::kLower, machines).RowAt(30).status == Status::kRegression);
}

TEST_CASE("reruns of pre and post settle a finding on the same morning") {
  auto values = SimulatedNoise(1).Around(LevelsOf({{40, 100}, {1, 140}}), 1);
  values[8] = values[21] = values[30] = 145;
  const auto rerun = [&](double pre, double post) {
    return SimulatedSuite({values}).Rerun(39, {pre}).Rerun(40, {post}).RowAt(40);
  };
  CHECK(SimulatedSuite({values}).RowAt(40).status != Status::kRegression);
  CHECK(rerun(100, 141).status == Status::kRegression);
  CHECK(rerun(100, 141).confirmation == Confirmation::kConfirmed);
  CHECK(rerun(100, 101).status == Status::kClean);
  CHECK(rerun(139, 141).status == Status::kWatch);
  CHECK(rerun(139, 141).notes.Has(Note::kPreRoseToo));
}

TEST_CASE("reruns on a slower or a faster morning keep a step in its own window") {
  for (const double morning : {0.85, 1.15}) {
    CAPTURE(morning);
    SimulatedSuite suite = SuiteAround(1, LevelsOf({{40, 100}, {12, 120}}));
    suite.Rerun(39, {100 * morning}).Rerun(40, {120 * morning});
    CHECK(suite.RowAt(40).status == Status::kRegression);
    CHECK(suite.RowAt(41).status == Status::kClean);
  }
}

TEST_CASE("a rerun of pre does not excuse a second step soon after a first") {
  SimulatedSuite suite = SuiteAround(1, LevelsOf({{37, 100}, {3, 150}, {12, 210}}));
  CHECK(suite.Rerun(39, {150}).Rerun(40, {210}).RowAt(40).status == Status::kRegression);
}

TEST_CASE("a step that first shows on a rare machine is not learnt as that machine's offset") {
  for (const size_t earlier_visit : {size_t{30}, size_t{10}}) {
    SimulatedColumns columns = ColumnsAround(8, LevelsOf({{42, 100}}), 1);
    StepFrom(columns[0], 30, 1.6);
    std::vector<std::string> machines(42, "a");
    machines[30] = machines[earlier_visit] = "b";
    SimulatedSuite suite(columns, "", Direction::kLower, machines);
    CHECK(suite.RowAt(30).status == Status::kRegression);
    CHECK(suite.At(31).verdict == Verdict::kClean);
  }
}

TEST_CASE("a new runner does not explain one series that triples") {
  SimulatedColumns columns = ColumnsAround(8, LevelsOf({{30, 100}, {12, 110}}), 1);
  StepFrom(columns[0], 30, 3);
  SimulatedSuite suite = AfterNewRunner(columns);
  CHECK(suite.CountAt(30, Status::kRegression) == 1);
  CHECK(WholeRange(suite, 0, 41).gate == Gate::kBlock);
}

TEST_CASE("a suite that never moves can be judged with no least change") {
  SimulatedSuite suite(ColumnsAround(8, LevelsOf({{3, 100}}), 0), "learned.min_change_pct = 0");
  CHECK(suite.At(2).verdict == Verdict::kClean);
}

TEST_CASE("a slow rerun of pre does not move the step to the window before") {
  SimulatedSuite suite = SuiteAround(1, LevelsOf({{40, 100}, {10, 140}}));
  suite.Rerun(39, {140}).Rerun(40, {140});
  CHECK(suite.At(39).verdict == Verdict::kClean);
  CHECK(suite.At(40).blame == Blame::kRunner);
}

TEST_CASE("on its second night a suite lends its noise") {
  SimulatedColumns steady = ColumnsAround(8, LevelsOf({{2, 100}}), 1);
  steady[1][1] *= 1.5;
  steady[2][1] *= 1.5;
  SimulatedSuite suite(steady);
  CHECK(suite.CountAt(1, Status::kRegression) == 2);
  CHECK(suite.RowAt(1, 1).notes.Has(Note::kBorrowedNoise));

  SimulatedSuite noisy = SuiteAround(60, LevelsOf({{2, 100}}), 15);
  CHECK(noisy.CountAt(1, Status::kRegression) == 0);
  CHECK(noisy.CountAt(1, Status::kWatch) > 0);

  CHECK(SuiteAround(8, LevelsOf({{1, 100}, {1, 150}})).CountAt(1, Status::kRegression) == 8);
}

TEST_CASE("one tick of the timer is no change, where the suite shows how coarse that is") {
  SimulatedColumns columns = {LevelsOf({{30, 600}, {3, 700}}), LevelsOf({{30, 600}, {3, 800}}),
                              LevelsOf({{30, 100}, {3, 200}})};
  CHECK(SimulatedSuite(columns).RowAt(30).status == Status::kRegression);
  columns.push_back(SimulatedNoise(1).Around(LevelsOf({{33, 850}}), 1));
  for (double& value : columns.back()) value = std::round(value) * 100;
  SimulatedSuite suite(columns);
  CHECK(suite.RowAt(30).status == Status::kClean);
  CHECK(suite.RowAt(30).notes.Has(Note::kTimerTick));
  CHECK(suite.RowAt(30, 1).status == Status::kRegression);
  CHECK(suite.RowAt(30, 2).status == Status::kWatch);
}

}  // namespace nightjar
