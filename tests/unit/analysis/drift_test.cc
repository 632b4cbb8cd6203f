#include "analysis/judge/drift.h"

#include <doctest/doctest.h>

#include "analysis/simulated_series.h"

namespace nightjar {
namespace {

// Flat at 100, then `nights` that lead evenly to `end`.
std::vector<double> RampTo(double end, int flat, int nights, double noise_pct) {
  std::vector<double> levels(flat, 100);
  for (int night = 1; night <= nights; ++night) levels.push_back(std::lerp(100.0, end, 1.0 * night / nights));
  return SimulatedNoise(1).Around(levels, noise_pct);
}

std::optional<Drift> DriftOf(const std::vector<double>& values, Direction better = Direction::kLower) {
  return FindDrift(values, 0, better, GenericLearnedRules());
}

}  // namespace

TEST_CASE("steps that are each too small add up, even from a level that began before the range") {
  const auto drift = [](const std::vector<double>& levels, size_t first) {
    return FindDrift(SimulatedNoise(1).Around(levels, 0.3), first, Direction::kLower, GenericLearnedRules());
  };
  const auto stairs = LevelsOf({{20, 100}, {8, 104}, {8, 108}});
  CHECK(drift(stairs, 19).value().change_pct == doctest::Approx(8).epsilon(0.05));
  CHECK(drift(stairs, 19).value().first == 19);
  CHECK(!drift(stairs, 20));
  CHECK(!drift(LevelsOf({{20, 100}, {8, 102}, {8, 112}}), 0));
}

TEST_CASE("a slow worsening is drift, with its size and its nights") {
  const Drift drift = DriftOf(RampTo(120, 100, 40, 1)).value();
  CHECK(drift.from == doctest::Approx(100).epsilon(0.04));
  CHECK(drift.to == doctest::Approx(120).epsilon(0.02));
  CHECK(drift.change_pct == doctest::Approx(20).epsilon(0.2));
  CHECK(drift.first == doctest::Approx(100).epsilon(0.11));
  CHECK(drift.last == 139);
  CHECK(DriftOf(RampTo(85, 0, 20, 0), Direction::kHigher).value().change_pct < -14);
}

TEST_CASE("drift shows through an outlier and a dead run") {
  auto values = RampTo(120, 10, 40, 1);
  values[20] = 400;
  values[35] = 0;
  CHECK(DriftOf(values));
}

TEST_CASE("an improvement, a small slope and a short history are no drift") {
  CHECK(!DriftOf(RampTo(120, 10, 40, 1), Direction::kHigher));
  CHECK(!DriftOf(RampTo(120, 10, 40, 1), Direction::kUnknown));
  CHECK(!DriftOf(RampTo(104, 10, 40, 0.1)));
  CHECK(!DriftOf(RampTo(150, 0, 8, 0)));
  CHECK(!DriftOf({}));
  CHECK(!DriftOf(LevelsOf({{60, 0}})));
  CHECK(!DriftOf(LevelsOf({{60, 100}})));
}

TEST_CASE("one step or two, wherever they fall, are no drift") {
  SimulatedNoise noise(2);
  for (int before = 1; before < 45; ++before) {
    CAPTURE(before);
    CHECK(!DriftOf(noise.Around(LevelsOf({{before, 100}, {60 - before, 115}}), 2)));
    CHECK(!DriftOf(noise.Around(LevelsOf({{before, 100}, {15, 115}, {45 - before, 130}}), 1)));
  }
}

TEST_CASE("noise is no drift") {
  SimulatedNoise noise(3);
  for (const double noise_pct : {2.0, 15.0}) {
    for (int trial = 0; trial < 200; ++trial) CHECK(!DriftOf(noise.Around(LevelsOf({{60, 100}}), noise_pct)));
  }
}

}  // namespace nightjar
