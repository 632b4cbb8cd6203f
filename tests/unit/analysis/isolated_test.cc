#include "analysis/compare/isolated.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("the head is held against the median of the week's other PRs") {
  World world;
  world.Merge(1);
  world.BranchRun(1, {{"rps", 800}});
  world.BranchRun(1, {{"rps", 1}}, 1, World::Id("an own run, never in the pool"));
  world.BranchRun(50, {{"rps", 990}});
  world.BranchRun(51, {{"rps", 1010}}, 6);
  world.BranchRun(52, {{"rps", 0}});
  world.BranchRun(53, {{"rps", 5000}}, -1);
  world.BranchRun(54, {{"rps", 5000}}, 7);
  const Row row = world.OwnRowOf(1);
  CHECK(row.pre == 1000);
  CHECK(row.post == 800);
  CHECK(row.pool_size == 2);
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(world.Of(1).attribution == Attribution::kLikely);
  CHECK_FALSE(world.Of(1).final);
}

// A run of a PR's head, as a file with no time gives it.
void AddTimelessRun(World& world, int pr, double rps, bool numbered = true) {
  world.Add(ResultsOf({{"rps", rps}}, {World::HeadOf(pr), std::nullopt, "", fmt::format("topic-{}", pr),
                                       numbered ? std::optional(PrNumber(pr)) : std::nullopt}));
}

TEST_CASE("a run with no time takes its PR's merge, whichever is known first") {
  for (const bool numbered : {true, false}) {
    World world;
    for (const int pr : {1, 2, 3}) AddTimelessRun(world, pr, 500, numbered);
    CHECK_HOLDS(Joined(world.Warnings()), "PR runs of 3 commits are left out");
    for (const int pr : {1, 2, 3}) world.Merge(pr);
    world.now += 200 * kSecondsPerDay;
    for (const int pr : {4, 5, 6}) {
      world.Merge(pr);
      AddTimelessRun(world, pr, 1000, numbered);
    }
    CHECK(world.OwnRowOf(1).pre == 500);
    CHECK(world.OwnRowOf(4).pre == 1000);
    CHECK(world.OwnRowOf(4).pool_size == 2);
    CHECK(world.Warnings().empty());
  }
}

TEST_CASE("a run with no time takes its arrival before its merge, and with neither is in no pool") {
  World world;
  world.Merge(1);
  world.BranchRun(1, {{"rps", 1000}});
  world.BranchRun(50, {{"rps", 1000}});
  AddTimelessRun(world, 51, 1);
  world.Merge(2);
  world.Add(ResultsOf({{"rps", 1}},
                      {.commit = World::HeadOf(2), .pr = PrNumber(2), .received_at = world.now - 90 * kSecondsPerDay}));
  CHECK(world.OwnRowOf(1).pool_size == 1);
  CHECK_HOLDS(Joined(world.Warnings()), World::HeadOf(51).substr(0, 12));
}

TEST_CASE("a small pool takes in the weeks on either side, and no more") {
  World world;
  world.Merge(1);
  world.BranchRun(1, {{"rps", 1000}});
  world.BranchRun(50, {{"rps", 900}}, -7);
  world.BranchRun(51, {{"rps", 9000}}, -8);
  world.BranchRun(52, {{"rps", 9000}}, 14);
  CHECK(world.OwnRowOf(1).status == Status::kNoData);
  CHECK(NotesOf(world.OwnRowOf(1)) == "small-pool");
  world.BranchRun(53, {{"rps", 1100}}, 13);
  CHECK(world.OwnRowOf(1).pre == 1000);
}

TEST_CASE("zeros stay in the pool of a metric that is banded in points") {
  World world;
  world.Merge(1);
  world.BranchRun(1, {{"error_pct", 0.5}});
  world.Pool({{"error_pct", 0}});
  CHECK(world.OwnRowOf(1, "error_pct").pool_size == 3);
  CHECK(world.VerdictOf(1) == "regression");
}

TEST_CASE("a busy PR has one vote under generic, and one a run under keeper") {
  for (const std::string rules : {"generic", "keeper"}) {
    World world(rules);
    world.Merge(1);
    world.BranchRun(1, {{"rps", 1000}});
    world.Pool({{"rps", 1000}});
    for (const char* push : {"a", "b", "c", "d"}) world.BranchRun(50, {{"rps", 2000}}, 0, World::Id(push));
    CHECK(world.OwnRowOf(1).pre == (rules == "keeper" ? 2000 : 1000));
  }
}

TEST_CASE("a run before the head commit is stale, and its counters do not count") {
  World world;
  world.Merge(1);
  world.BranchRun(1, {{"rps", 500}, {kCommitsFailed, 3}}, 0, World::Id("earlier"));
  world.Pool({{"rps", 1000}});
  CHECK(world.OwnRowOf(1).status == Status::kNoData);
  CHECK(NotesOf(world.OwnRowOf(1)) == "stale-head");
  CHECK(world.VerdictOf(1) == "pending");
}

TEST_CASE("with the head unknown, the latest own run no later than the merge stands for it") {
  World world;
  PullRequest pull = world.PullAt(1, world.Push());
  pull.head_commit.clear();
  world.Add(pull);
  world.BranchRun(1, {{"rps", 100}}, -1, World::Id("first"));
  world.BranchRun(1, {{"rps", 200}}, 0, World::Id("last"));
  world.BranchRun(1, {{"rps", 300}}, 1, World::Id("after the merge"));
  world.Pool({{"rps", 200}});
  CHECK(world.OwnRowOf(1).post == 200);
  CHECK(world.OwnRowOf(1).status == Status::kClean);
}

TEST_CASE("a number says whose a run is; only without one does the branch's name") {
  World world;
  world.Merge(1);
  world.Add(ResultsOf({{"rps", 1}}, {World::Id("another fork"), world.now - 60, "", "topic-1", PrNumber(60)}));
  CHECK(world.Of(1).isolated.own_run == nullptr);
  world.Add(ResultsOf({{"rps", 2}}, {World::HeadOf(1).substr(0, 8), world.now - 60, "", "topic-1"}));
  CHECK(world.OwnRowOf(1).post == 2);
  CHECK(world.OwnRowOf(1).pool_size == 1);
  CHECK(world.snapshot().timeline().Nightlies().empty());
}

TEST_CASE("branch runs say who of several is likely") {
  World world;
  world.Night({{"rps", 1000}, {"read_p99_ms", 10}});
  for (const int pr : {1, 2, 3, 4}) world.Merge(pr);
  world.Pool({{"rps", 1120}, {"read_p99_ms", 9}});
  world.BranchRun(1, {{"rps", 1120}});
  world.BranchRun(2, {{"rps", 1000}});
  world.BranchRun(4, {{"read_p99_ms", 20}});
  world.Night({{"rps", 700}, {"read_p99_ms", 10}});
  CHECK(world.Of(1).attribution == Attribution::kUnlikely);
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(world.Of(1).LikelyOthers() == Prs(2));
  CHECK(world.Of(2).attribution == Attribution::kLikely);
  CHECK(world.Of(3).attribution == Attribution::kJoint);
  CHECK(world.Of(4).attribution == Attribution::kJoint);
}

TEST_CASE("a branch run that covers only some flagged series clears nobody") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  world.Merge(1);
  world.Merge(2);
  world.Pool({{"rps", 1000}});
  world.BranchRun(1, {{"rps", 1000}});
  world.Night({{"rps", 700}, {"rps", 700, kReads}});
  CHECK(world.Of(1).attribution == Attribution::kJoint);
}

TEST_CASE("a PR alone in its window is the sole cause, whatever its branch run says") {
  World world;
  world.Pool({{"rps", 1000}});
  world.BranchRun(1, {{"rps", 1000}});
  CHECK(world.Step({{"rps", 1000}}, {{"rps", 900}}).attribution == Attribution::kSole);
}

TEST_CASE("own runs of the head commit are one run, however each names the PR") {
  World world;
  world.Pool({{"rps", 1000}});
  world.Step({{"rps", 1000}}, {{"rps", 1000}});
  world.Add(ResultsOf({{kCommitsFailed, 5}, {"rps", 900}}, {World::HeadOf(1), world.now, "", "", PrNumber(1)}));
  world.Add(ResultsOf({{"rps", 1100}}, {World::HeadOf(1).substr(0, 8), world.now + 60, "", "topic-1"}));
  CHECK(world.VerdictOf(1) == "failure");
  CHECK(world.OwnRowOf(1).post == 1000);
  CHECK(world.Of(1).isolated.own_run->commit == World::HeadOf(1));
}

}  // namespace
}  // namespace nightjar
