#include <doctest/doctest.h>

#include "analysis/history/reduction.h"
#include "analysis/review/nightly_summary.h"
#include "support/world.h"

namespace nightjar {
namespace {

double NightlyValue(World& world, std::string_view metric = "rps") {
  const auto id = world.snapshot().catalog().Find(kMix, "default", metric);
  return world.snapshot().timeline()[id.value_or(0)].PointAt(0).value;
}

TEST_CASE("a nightly's value is the median of its samples, and a counter's the maximum") {
  World world;
  world.Night({{"rps", 100}, {kCommitsFailed, 0}});
  world.Night({{"rps", 900}, {"CommitsFailed_max", 4}});
  world.Night({{"rps", 120}, {kCommitsFailed, 0}}, world.Tip().substr(0, 7));
  CHECK(world.snapshot().timeline().Nightlies().size() == 1);
  CHECK(NightlyValue(world) == 120);
  CHECK(NightlyValue(world, kCommitsFailed) == 4);
}

TEST_CASE("a point knows how many samples it has, and their spread") {
  World world;
  world.Night({{"rps", 10}, {"rps", 20}, {"rps", 60}});
  world.Push();
  world.Night({{"rps", 30}});
  const Column& column = world.snapshot().timeline()[0];
  CHECK(column.PointAt(0).count == 3);
  CHECK(column.PointAt(0).spread.value() == doctest::Approx(26.4575));
  CHECK(column.PointAt(1) == Point{Place(1), 30, 1, std::nullopt});
}

TEST_CASE("a run sent twice counts once, whatever it is known by") {
  for (const Run& known : {Run{.id = "build-7"}, Run{.time = 5000}, Run{}}) {
    World world;
    Run run = known;
    run.commit = world.Tip();
    world.Add(ResultsOf({{"rps", 100}}, run));
    world.Add(ResultsOf({{"rps", 100}}, run));
    world.Night({{"rps", 200}});
    CHECK(NightlyValue(world) == 150);
  }
}

TEST_CASE("repetitions in one file are all samples, and another value never replaces one") {
  World world;
  const Run run{.commit = world.Tip(), .id = "build-7"};
  world.Add(ResultsOf({{"rps", 100}, {"rps", 100}, {"rps", 400}}, run));
  world.Add(ResultsOf({{"rps", 100}, {"rps", 100}, {"rps", 400}}, run));
  CHECK(NightlyValue(world) == 100);
  world.Add(ResultsOf({{"rps", 300}}, run));
  CHECK(NightlyValue(world) == 200);
  CHECK(DistinctSamples(world.snapshot().timeline().Nightlies()[0].runs).size() == 4);
}

TEST_CASE("nightlies are ordered by ancestry, never by time") {
  World world;
  const std::string first = world.Tip();
  const std::string second = world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 500}});
  world.Night({{"rps", 1000}}, second);
  world.Night({{"rps", 1000}}, first);
  CHECK(world.VerdictOf(1) == "clean");
  CHECK(world.VerdictOf(2) == "regression");
}

TEST_CASE("results off the line are kept, left out and reported") {
  World world;
  const std::string side = World::Id("side");
  const std::string future = World::Id("3");
  world.Push({}, {side});
  world.Night({{"rps", 1}}, side);
  world.Night({{"rps", 2}}, future);
  CHECK(world.snapshot().timeline().Nightlies().empty());
  CHECK_HOLDS(Joined(world.Warnings()), "not on its first-parent line");
  CHECK_HOLDS(Joined(world.Warnings()), future.substr(0, 12));

  REQUIRE(world.Push() == future);
  CHECK(NightlyValue(world) == 2);
  CHECK(world.Warnings().size() == 1);
}

TEST_CASE("a series cannot change its dimension or its direction") {
  const Rules rules = ReadRules("generic");
  Catalog catalog(rules);
  catalog.Intern({"sort", "", "time", "ns", Direction::kLower});
  CHECK_FALSE(catalog.Conflict({"sort", "", "time", "ns"}));
  const auto refusal = [&](const Series& series) { return RefusalOf([&] { RefuseConflicts(catalog, {&series, 1}); }); };
  CHECK_HOLDS(refusal({"sort", "", "time", "B"}), "one dimension");
  CHECK_HOLDS(refusal({"sort", "", "time"}), "no unit");
  CHECK_HOLDS(refusal({"sort", "", "time", "ns", Direction::kHigher}), "direction");
}

}  // namespace
TEST_CASE("a probe that lands on another kind's nightly makes nothing missing, there or in the next") {
  World world;
  const Measurements whole = {{"rps", 1000}, {"rps", 9000, kReads}};
  world.Night({{"rps", 400, kMixFault}});
  world.Push();
  world.Night(whole);
  const std::string middle = world.Merge(1);
  world.Night({{"rps", 400, kMixFault}});
  const std::string last = world.Merge(2);
  world.Night({{"rps", 500}});
  world.Night({{"rps", 1000}}, middle);
  const auto missing = [&](const std::string& commit) {
    const Nightly& nightly = *world.snapshot().timeline().Find(world.PlaceOf(commit));
    return SummariseNightly(world.assessor(), nightly, Detail::kSummary).missing.size();
  };
  CHECK(missing(middle) == 0);
  CHECK(missing(last) == 1);
}

}  // namespace nightjar
