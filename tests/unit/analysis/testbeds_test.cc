#include <doctest/doctest.h>

#include "analysis/compare/diff.h"
#include "analysis/review/nightly_summary.h"
#include "support/world.h"

namespace nightjar {
namespace {

void NightOnBoth(World& world, double x86, double arm) {
  world.On("x86").Night({{"rps", x86}});
  world.On("arm").Night({{"rps", arm}});
}

TEST_CASE("each testbed has its own baseline and window, and the verdict is the worst") {
  World world;
  NightOnBoth(world, 1000, 500);
  world.Merge(1);
  world.On("x86").Night({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "clean");
  CHECK_FALSE(world.Of(1).final);
  CHECK_HOLDS(world.CaveatsOf(1), "nightly on `arm` contains this PR yet");
  world.Merge(2);
  world.On("arm").Night({{"rps", 300}});
  CHECK(world.Of(1).final);
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(world.On("arm").RowOf(1).pre == 500);
  CHECK(world.On("x86").RowOf(1).status == Status::kClean);
  CHECK(world.Of(1).adjacent->windows.size() == 2);
  CHECK(world.Of(1).sharers.Pulls() == Prs(2));
  CHECK(world.Of(2).adjacent->missing == 0);
}

TEST_CASE("a testbed that runs often neither lengthens another's gap nor lends it later failures") {
  World world;
  NightOnBoth(world, 1000, 500);
  for (int pr = 1; pr <= 20; ++pr) {
    world.Merge(pr);
    world.On("x86").Night({{"rps", 1000}, {kCommitsFailed, pr == 10 ? 1.0 : 0.0}});
  }
  world.On("arm").Night({{"rps", 500}});
  CHECK(world.RowOf(1).compared);
  CHECK(world.VerdictOf(1) == "clean");
  CHECK(world.VerdictOf(10) == "failure");
}

TEST_CASE("a counter fails the PR in its testbed's first nightly after it") {
  World world;
  NightOnBoth(world, 1000, 500);
  world.Merge(1);
  world.On("x86").Night({{"rps", 1000}});
  world.Merge(2);
  world.On("arm").Night({{kCommitsFailed, 1}});
  CHECK(world.VerdictOf(1) == "failure");
  CHECK(world.Of(2).sharers.Pulls() == Prs(1));
}

TEST_CASE("a testbed that stops is awaited, then named, then forgotten") {
  World world;
  NightOnBoth(world, 1000, 500);
  for (int pr = 1; pr <= 15; ++pr) {
    world.Merge(pr);
    world.On("x86").Night({{"rps", 1000}});
    CHECK(world.Of(1).final == (pr >= 7));
  }
  CHECK_HOLDS(world.CaveatsOf(14), "on `arm` ran after this PR");
  CHECK(world.CaveatsOf(15).empty());
}

TEST_CASE("a testbed that starts later says nothing of earlier PRs") {
  World world;
  world.Nights({1000, 1000, 1000});
  world.On("arm").Night({{"rps", 1}, {kCommitsFailed, 1}});
  CHECK(world.VerdictOf(1) == "clean");
  CHECK(world.CaveatsOf(1).empty());
}

TEST_CASE("each testbed has its own pool") {
  World world;
  world.On("x86").Pool({{"rps", 1000}});
  world.On("arm").Pool({{"rps", 500}});
  world.BranchRun(1, {{"rps", 500}});
  world.Merge(1);
  CHECK(world.OwnRowOf(1).pre == 500);
  CHECK(world.OwnRowOf(1).pool_size == 3);
}

TEST_CASE("shards are due, and probes are told, within a testbed") {
  World world;
  const Measurements both = {{"rps", 1000}, {"rps", 1000, kReads}};
  const auto complete = [&](const std::string& commit) {
    return IsComplete(world.snapshot(), NightlyAt(world.snapshot(), world.PlaceOf(commit)));
  };
  world.On("x86").Night({{"rps", 1000}});
  world.On("arm").Night(both);
  const std::string older = world.Merge(1);
  world.Merge(2);
  CHECK(complete(world.On("x86").Night({{"rps", 1000}})));
  world.On("arm").Night({both[0]}, older);
  CHECK_FALSE(world.snapshot().timeline().IsProbe(NightlyIndex(1)));
  CHECK_FALSE(complete(older));
  world.Night({both[1]}, older);
  CHECK(complete(older));
}

TEST_CASE("an acknowledgement covers the testbeds that had regressed") {
  World world;
  NightOnBoth(world, 1000, 500);
  world.Merge(1);
  world.On("x86").Night({{"rps", 700}});
  world.Acknowledge(1);
  CHECK(world.Of(1).acknowledgement != nullptr);
  world.On("arm").Night({{"rps", 350}});
  CHECK(world.Of(1).acknowledgement == nullptr);
}

TEST_CASE("testbeds share a name's direction, whichever brings it") {
  World world("generic");
  world.On("arm").Step({{"score", 100}}, {{"score", 50}});
  CHECK(world.RowOf(1, "score").band == Status::kInfo);
  Results directed = ResultsOf({{"score", 1}}, {.commit = world.Tip(), .id = "1", .testbed = "x86"});
  directed.series[0].direction = Direction::kHigher;
  world.Add(directed);
  CHECK(world.RowOf(1, "score").band == Status::kRegression);
}

}  // namespace
}  // namespace nightjar
