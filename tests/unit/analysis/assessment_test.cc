#include "analysis/assess/assessment.h"

#include <doctest/doctest.h>

#include "analysis/review/nightly_summary.h"
#include "analysis/review/range.h"
#include "support/world.h"

namespace nightjar {
namespace {

Gate GateOf(World& world) {
  return JudgeRange(world.assessor(), {"from", {}, Place(0)}, {"to", {}, world.PlaceOf(world.Tip())}, false).gate;
}

// Enough reruns of the tip to move its median.
void Rerun(World& world, const Measurements& values) {
  for (int run = 0; run < 2; ++run) world.Night(values);
}

TEST_CASE("an own run's regression is blamed on the PR, though it is cleared of the nightly's watch") {
  World world;
  world.Night({{"rps", 1000}});
  for (const int pr : {1, 2, 3}) world.Merge(pr);
  world.Pool({{"rps", 1000}, {"write_p99_ms", 10}});
  world.BranchRun(1, {{"rps", 1000}, {"write_p99_ms", 20}});
  world.Night({{"rps", 900}});
  const Assessment assessment = world.Of(1);
  CHECK(assessment.verdict == Verdict::kRegression);
  CHECK(assessment.attribution == Attribution::kUnlikely);
  CHECK(assessment.blame == Blame::kOwnRun);
  CHECK(assessment.alarm);
  CHECK(assessment.sharers.Changes() == 0);
  CHECK(assessment.next_step == NextStep::kFixOrRevert);
}

TEST_CASE("an acknowledgement covers the rows that were regressions, at about that size") {
  World world;
  world.Step({{"rps", 1000}, {"write_p99_ms", 100}}, {{"rps", 700}, {"write_p99_ms", 120}});
  world.Acknowledge(1);
  REQUIRE(GateOf(world) == Gate::kShip);
  bool covered = false;
  SUBCASE("a watch that becomes a regression") { Rerun(world, {{"write_p99_ms", 500}}); }
  SUBCASE("a regression that doubles") { Rerun(world, {{"rps", 400}}); }
  SUBCASE("a rerun that is a little worse") {
    Rerun(world, {{"rps", 660}, {"write_p99_ms", 125}});
    covered = true;
  }
  CHECK(GateOf(world) == (covered ? Gate::kShip : Gate::kBlock));
  CHECK((world.Of(1).acknowledgement != nullptr) == covered);
  CHECK(world.Of(1).next_step == (covered ? NextStep::kAcknowledged : NextStep::kFixOrRevert));
}

TEST_CASE("a worse own run does not widen what was accepted of the nightlies") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Pool({{"rps", 1000}});
  world.BranchRun(1, {{"rps", 400}});
  world.Night({{"rps", 800}});
  world.Acknowledge(1);
  REQUIRE(world.Of(1).acknowledgement != nullptr);
  Rerun(world, {{"rps", 400}});
  CHECK(world.Of(1).acknowledgement == nullptr);
  CHECK(GateOf(world) == Gate::kBlock);
}

TEST_CASE("a sharer's acknowledgement stands for all, and ends the bisection, until a counter fails") {
  World world;
  world.Night({{"rps", 1000}});
  for (const int pr : {1, 2, 3}) world.Merge(pr);
  world.Night({{"rps", 500}});
  CHECK(world.assessor().ProbeFor(world.Of(1)));
  world.Acknowledge(2);
  for (const int pr : {1, 2, 3}) {
    REQUIRE(world.Of(pr).acknowledgement != nullptr);
    CHECK(world.Of(pr).acknowledgement->pr == PrNumber(2));
    CHECK_FALSE(world.assessor().ProbeFor(world.Of(pr)));
  }
  world.Night({{kCommitsFailed, 1}});
  for (const int pr : {1, 2, 3}) CHECK(world.Of(pr).acknowledgement == nullptr);
}

// PRs 1 and 2 land before a nightly of the other kind, and PR 3 after it.
void LandAcrossKinds(World& world) {
  world.Night({{"rps", 1000}, {"rps", 400, kMixFault}, {kCommitsFailed, 0}});
  world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 400, kMixFault}});
  world.Merge(3);
}

TEST_CASE("the sharers are those of the window that moved, and not of a quiet one") {
  World world;
  LandAcrossKinds(world);
  world.Night({{"rps", 1000}, {"rps", 200, kMixFault}, {kCommitsFailed, 0}});
  CHECK(world.Of(3).co_merged.Pulls() == Prs(1, 2));
  CHECK(world.Of(3).blame == Blame::kSole);
  CHECK(world.Of(3).sharers.Pulls().empty());
}

TEST_CASE("a failure is shared across the other kind's nightly, in the summary too") {
  World world;
  LandAcrossKinds(world);
  world.Night({{"rps", 1000}, {kCommitsFailed, 4}});
  CHECK(world.Of(3).sharers.Pulls() == Prs(1, 2));
  CHECK(world.Of(1).sharers.Pulls() == Prs(2, 3));
  const NightlySummary summary =
      SummariseNightly(world.assessor(), world.snapshot().timeline().Nightlies().back(), Detail::kFull);
  CHECK(summary.landed.pulls == Prs(3));
  CHECK(summary.landed_with_failures.pulls == Prs(1, 2, 3));
}

}  // namespace
}  // namespace nightjar
