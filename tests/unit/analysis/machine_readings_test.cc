#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

const Column& ColumnOf(World& world, std::string_view metric = "rps") {
  return world.snapshot().timeline()[world.snapshot().catalog().Find(kMix, "default", metric).value()];
}

std::vector<Reading> ReadingsOf(World& world, size_t index) {
  const std::span<const Reading> readings = ColumnOf(world).ReadingsAt(index);
  return {readings.begin(), readings.end()};
}

TEST_CASE("a column holds machines only while it knows one, and readings only for several runs") {
  World world;
  world.Night({{"rps", 100}, {"rps", 102}});
  CHECK(ColumnOf(world).machines().empty());
  CHECK(ReadingsOf(world, 0).empty());
  world.Merge(1);
  world.Add(ResultsOf({{"rps", 90}}, {.commit = world.Tip(), .id = "a", .machine = "A", .digest = "a"}));
  world.Add(ResultsOf({{"rps", 92}}, {.commit = world.Tip(), .id = "b", .machine = "A", .digest = "b"}));
  CHECK(std::ranges::equal(ColumnOf(world).machines(), std::vector{kUnknownMachine, KeyOfMachine("A")}));
  CHECK(ReadingsOf(world, 0).empty());
  CHECK(ReadingsOf(world, 1) == std::vector<Reading>{{KeyOfMachine("A"), 90}, {KeyOfMachine("A"), 92}});
  world.facts().WithdrawRuns({"a"});
  CHECK(ReadingsOf(world, 1).empty());
  world.facts().WithdrawRuns({"b"});
  CHECK(ColumnOf(world).machines().empty());
}

TEST_CASE("of two machines at one commit the earlier gives the value, whichever arrives first") {
  for (const bool reversed : {false, true}) {
    World world;
    world.By("Z").Night({{"rps", 100}, {kCommitsFailed, 0}});
    const std::string commit = world.Merge(1);
    std::vector<Results> runs = {
        ResultsOf({{"rps", 99}, {"rps", 101}, {kCommitsFailed, 0}},
                  {.commit = commit, .time = world.now, .machine = "Z"}),
        ResultsOf({{"rps", 50}, {kCommitsFailed, 2}}, {.commit = commit, .time = world.now + 1, .machine = "A"}),
        ResultsOf({{"rps", 104}}, {.commit = commit, .time = world.now + 2, .machine = "Z"})};
    if (reversed) std::ranges::reverse(runs);
    for (const Results& run : runs) world.Add(run);
    CHECK(world.RowOf(1).post == 101);
    CHECK(ReadingsOf(world, 1) ==
          std::vector<Reading>{{KeyOfMachine("Z"), 100}, {KeyOfMachine("A"), 50}, {KeyOfMachine("Z"), 104}});
    CHECK(world.VerdictOf(1) == "failure");
    CHECK_HOLDS(world.CaveatsOf(1), "`A`");
    CHECK_HOLDS(world.CaveatsOf(1), "give each a `testbed`");
  }
}

TEST_CASE("a run is the same with and without its machine, but not on another") {
  World world;
  const auto add = [&](const std::string& machine) {
    world.Add(ResultsOf({{"rps", 100}}, {.commit = world.Tip(), .id = "7", .machine = machine}));
  };
  add("");
  add("A");
  CHECK(ColumnOf(world).PointAt(0) == Point{.place = Place(0), .value = 100, .machine = KeyOfMachine("A")});
  CHECK(ReadingsOf(world, 0).empty());
  add("B");
  CHECK(ReadingsOf(world, 0).size() == 2);
}

TEST_CASE("shards on different machines are no rivals") {
  World world;
  for (int night = 0; night < 2; ++night) {
    world.Merge(night + 1);
    world.By("A").Night({{"rps", 100}});
    world.By("B").Night({{"rps", 100, kReads}});
  }
  CHECK(world.CaveatsOf(2).empty());
}

TEST_CASE("a new runner is named, and one of a known pool only where something moved") {
  World world;
  const std::vector<std::pair<std::string, double>> nights = {{"A", 100}, {"B", 100}, {"A", 100}, {"B", 70}, {"", 70}};
  for (size_t i = 0; i < nights.size(); ++i) {
    world.Merge(static_cast<int>(i) + 1);
    world.By(nights[i].first).Night({{"rps", nights[i].second}});
  }
  CHECK(world.CaveatsOf(2) == "A new runner: the earlier nightly ran on `A`, and the later on `B`.");
  CHECK(world.CaveatsOf(3).empty());
  CHECK(world.CaveatsOf(4) == "The runners differ: the earlier nightly ran on `A`, and the later on `B`.");
  CHECK(world.CaveatsOf(5).empty());
}

TEST_CASE("two machines at a PR's head are named too") {
  World world;
  world.Pool({{"rps", 100}});
  world.By("A").BranchRun(1, {{"rps", 100}});
  world.now += 60;
  world.By("B").BranchRun(1, {{"rps", 50}});
  world.Merge(1);
  CHECK(world.OwnRowOf(1).post == 100);
  CHECK_HOLDS(world.CaveatsOf(1), "Several machines measured");
}

}  // namespace
}  // namespace nightjar
