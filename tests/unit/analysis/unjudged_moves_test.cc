#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {

TEST_CASE("Keeper's state and CPU are not passed over on a clean PR, unless they always jump about") {
  const auto after = [](double swing, double cpu, double size) {
    World world;
    for (int night = 0; night < 12; ++night) {
      world.Push();
      world.Night({{"rps", 1000}, {"p95_cpu_cores", 2 + swing * (1 - night % 2)}, {kDataSize, 1000}});
    }
    world.Merge(1);
    world.Night({{"rps", 1000}, {"p95_cpu_cores", cpu}, {kDataSize, size}});
    CHECK(world.VerdictOf(1) == "clean");
    CHECK(world.Of(1, Detail::kSummary).adjacent->caveats.size() == world.Of(1).adjacent->caveats.size());
    return world.CaveatsOf(1);
  };
  CHECK_HOLDS(after(0.01, 4, 1000), "sharply up: `prod-mix-no-fault[default] p95_cpu_cores` (2");
  CHECK_HOLDS(after(0.01, 2, 2000), "KeeperApproximateDataSize");
  CHECK(after(0.01, 2.6, 500).empty());
  CHECK(after(2, 4, 1000).empty());
}

TEST_CASE("repetitions that turn uneven are mentioned, though their median holds") {
  const auto after = [](int slow_before, int slow_now) {
    World world("generic");
    const auto night = [&](int slow) {
      Measurements runs;
      for (int i = 0; i < 9; ++i) runs.push_back({"time", i < slow ? 300.0 : 100.0 + i % 2});
      world.Night(runs);
    };
    night(slow_before);
    world.Merge(1);
    night(slow_now);
    CHECK(world.VerdictOf(1) == "clean");
    return world.CaveatsOf(1);
  };
  CHECK_HOLDS(after(0, 3), "(3 of 9; worst 300, median 101)");
  CHECK(after(0, 1).empty());
  CHECK(after(3, 3).empty());
}

TEST_CASE("a series that returns worse after a long absence is mentioned once, and starts afresh") {
  World world("generic");
  for (int night = 1; night <= 40; ++night) {
    world.Merge(night);
    Measurements values = {{"rps", 1000}};
    if (night <= 12 || night >= 30) values.push_back({"rps", night <= 12 ? 1000.0 : 500.0 - night % 2, kReads});
    world.Night(values);
  }
  CHECK_HOLDS(world.CaveatsOf(30), "worse than when last measured: `read-no-fault[default] rps` (-50.0");
  CHECK(world.CaveatsOf(29).empty());
  for (int pr = 30; pr <= 40; ++pr) CHECK(world.VerdictOf(pr) == "clean");
}

}  // namespace nightjar
