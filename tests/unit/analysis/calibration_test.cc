#include "analysis/tuning/calibration.h"

#include <doctest/doctest.h>

#include "analysis/simulated_history.h"
#include "analysis/simulated_series.h"
#include "base/error.h"
#include "support/world.h"

namespace nightjar {
namespace {

const Series kReadRate{.scenario = "read", .metric = "rps"};
const Series kWriteRate{.scenario = "write", .metric = "rps"};

// Without controls, from the history.
std::vector<ProposedBand> CalibrationOf(SimulatedHistory& history, const std::vector<PrNumber>& controls = {}) {
  Assessor assessor(history.Publish());
  return (controls.empty() ? CalibrateByHistory(assessor) : CalibrateByControls(assessor, controls)).bands;
}

}  // namespace

TEST_CASE("a control's largest swing, either way, is the floor") {
  SimulatedHistory history(3);
  history.Add(kReadRate, {100, 98, 50}).Add(kWriteRate, {1000, 1048.21, 1000});
  const ProposedBand band = CalibrationOf(history, Prs(2)).at(0);
  CHECK(band.floor == doctest::Approx(4.821));
  CHECK(band.proposed.value().clean == 4.83);
  CHECK(band.proposed.value().watch == 14.49);
  CHECK_FALSE(band.remark);
}

TEST_CASE("a window that a control shares counts if there is nothing else, or if it would flag the control") {
  for (const double post : {80, 120}) {
    SimulatedHistory history(5);
    history.Add(kReadRate, {100, post, post}, 2);
    CHECK(CalibrationOf(history, Prs(2)).at(0).floor == 20);
    CHECK(CalibrationOf(history, Prs(2)).at(0).remark == ProposedBand::Remark::kSharedWindow);
    CHECK_FALSE(CalibrationOf(history, Prs(2, 3)).at(0).remark);
    history.AddPrRun(2, kReadRate, 97).AddPrRun(4, kReadRate, 100).AddPrRun(5, kReadRate, 100);
    const ProposedBand band = CalibrationOf(history, Prs(2)).at(0);
    CHECK(band.floor == (post == 80 ? 20 : 3));
    CHECK(band.remark.has_value() == (post == 80));
  }
}

TEST_CASE("a metric banded in points is calibrated in points") {
  SimulatedHistory history(2, ReadRules("keeper"));
  history.Add({.scenario = "read-no-fault", .metric = "error_pct"}, {0, 0.1});
  const Band band = CalibrationOf(history, Prs(2)).at(0).proposed.value();
  CHECK(band.in_points);
  // In points an edge belongs to the worse band.
  CHECK(band.clean == 0.101);
}

TEST_CASE("a floor that gives no usable band proposes none") {
  const auto propose = [](double post) {
    return CalibrationOf(SimulatedHistory(2).Add(kReadRate, {100, post}), Prs(2)).at(0).proposed;
  };
  CHECK(!propose(100));
  CHECK(!propose(0));
  CHECK(propose(50).value().watch == 99);

  SimulatedHistory both_ways(2);
  both_ways.Add({.scenario = "a", .metric = "score", .direction = Direction::kHigher}, {100, 101});
  both_ways.Add({.scenario = "b", .metric = "score", .direction = Direction::kLower}, {100, 101});
  CHECK(!CalibrationOf(both_ways, Prs(2)).at(0).proposed);
}

TEST_CASE("a real step does not widen the bands that a history gives") {
  SimulatedHistory history(50);
  history.Add(kReadRate, SimulatedNoise(1).Around(LevelsOf({{25, 100}, {25, 50}}), 1));
  CHECK(CalibrationOf(history).at(0).floor == doctest::Approx(2.33).epsilon(0.25));
}

TEST_CASE("calibration says what it lacks") {
  SimulatedHistory history(12);
  history.Add(kReadRate, LevelsOf({{10, 100}}));
  CHECK_THROWS_WITH_AS(CalibrationOf(history), doctest::Contains("11 nightlies"), InputError);
  CHECK_THROWS_WITH_AS(CalibrationOf(history, Prs(12)), doctest::Contains("#12"), InputError);
  CHECK_THROWS_AS(CalibrationOf(history, Prs(99)), NotFoundError);
}

}  // namespace nightjar
