#include "analysis/review/range.h"

#include <doctest/doctest.h>

#include "analysis/regress/triage.h"
#include "support/world.h"

namespace nightjar {
namespace {

RangeReport RangeOf(World& world, int from = 0, std::optional<int> to = {}, bool all_kinds = false) {
  return JudgeRange(world.assessor(), {"from", {}, Place(from)},
                    {"to", {}, Place::IfAny(to).value_or(world.PlaceOf(world.Tip()))}, all_kinds);
}

TEST_CASE("B holds the median of the first three nightlies against that of the last three") {
  World world;
  world.Nights({1000, 5, 990, 1, 800, 9000, 810});
  const Row row = world.Find(RangeOf(world).rows);
  CHECK(row.pre == 990);
  CHECK(row.post == 810);
  CHECK(row.status == Status::kRegression);
}

TEST_CASE("B needs six nightlies, and says so") {
  World world;
  world.Nights({1000, 1000, 1000, 1000, 1000, 1000});
  CHECK(world.Find(RangeOf(world).rows).status == Status::kClean);
  const RangeReport five = RangeOf(world, 1);
  CHECK(world.Find(five.rows).status == Status::kNoData);
  CHECK_HOLDS(Joined(DescribeCaveats(world.snapshot(), five.caveats)), "6 nightlies");
  CHECK(five.gate == Gate::kShip);
  CHECK(five.pulls.front().pull->number == PrNumber(2));
}

TEST_CASE("B takes fault series on request, and applies the memory check") {
  World world;
  for (const double memory : {2, 2, 2, 3, 3, 3}) {
    world.Push();
    world.Night({{"peak_mem_gb", memory}, {kDataSize, 100}, {"rps", 1000 / memory, kMixFault}});
  }
  CHECK(NotesOf(world.Find(RangeOf(world).rows, "peak_mem_gb")) == "not-corroborated");
  CHECK(RangeOf(world).rows.size() == 2);
  CHECK(world.Find(RangeOf(world, 0, {}, true).rows, "rps", kMixFault).status == Status::kRegression);
}

TEST_CASE("dates select nightlies by run time, and PRs by merge time") {
  World world;
  world.Nights({1000, 1000, 1000, 1000});  // 5 to 8 May; PR N is merged on the day of nightly N - 1.
  const RangeBound from{"from", ParseIsoTime("2026-05-06")};
  const RangeBound to{"to", ParseIsoTime("2026-05-07T23:59:59")};
  const RangeReport report = JudgeRange(world.assessor(), from, to, false);
  CHECK(report.nightlies == Places(1, 2));
  REQUIRE(report.pulls.size() == 2);
  CHECK(report.pulls[0].pull->number == PrNumber(2));
  CHECK_HOLDS(RefusalOf([&] { JudgeRange(world.assessor(), to, from, false); }), "backwards");
}

TEST_CASE("a regression blocks until the range's last value is back") {
  World world;
  world.Nights({1000, 600, 900, 960, 1000});
  CHECK(RangeOf(world, 0, 1).gate == Gate::kBlock);
  CHECK(RangeOf(world, 0, 2).gate == Gate::kBlock);
  CHECK(RangeOf(world, 0, 3).gate == Gate::kShip);
  CHECK(RangeOf(world, 0, 3).regressions.at(0).state == TriageState::kRecovered);
  CHECK(RangeOf(world, 1, 2).gate == Gate::kShip);
}

TEST_CASE("a PR of the range blocks even from a nightly past its end") {
  for (const Measurements& after : {Measurements{{"rps", 500}}, Measurements{{"rps", 1000}, {kCommitsFailed, 1}}}) {
    World world;
    world.Night({{"rps", 1000}});
    world.Merge(1);
    world.Merge(2);
    CHECK(RangeOf(world, 0, 1).gate == Gate::kWait);
    world.Night(after);
    CHECK(RangeOf(world, 0, 1).gate == Gate::kBlock);
  }
}

TEST_CASE("a counter in any nightly of the range blocks, the first too") {
  World world;
  world.Step({{"rps", 1000}, {kCommitsFailed, 1, kMixFault}}, {{"rps", 1000}, {kCommitsFailed, 0, kMixFault}});
  CHECK(RangeOf(world).gate == Gate::kBlock);
  CHECK(RangeOf(world).failures.size() == 1);
}

TEST_CASE("a regression that only the branch run shows stands until the nightlies judge that series") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Pool({{"rps", 1000}});
  world.BranchRun(1, {{"rps", 500}});
  CHECK(RangeOf(world).gate == Gate::kBlock);
  world.Night({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(RangeOf(world).gate == Gate::kShip);
}

TEST_CASE("a range without a nightly waits") {
  World world;
  world.Push();
  CHECK(RangeOf(world).gate == Gate::kWait);
}

TEST_CASE("incomplete and unmapped PRs wait until they are acknowledged") {
  World world;
  world.Step({{"rps", 1000}, {"rps", 5, kReads}}, {{"rps", 1000}});
  world.now += 60;
  world.Add(world.PullAt(2, World::Id("lost")));
  world.Push();
  for (const int pr : {1, 2}) {
    CHECK(RangeOf(world).gate == Gate::kWait);
    world.Acknowledge(pr);
  }
  CHECK(RangeOf(world).gate == Gate::kShip);
}

TEST_CASE("any PR of a joint regression may acknowledge it, but only as it stood") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 500}});
  world.Acknowledge(2);
  CHECK(RangeOf(world).regressions.at(0).state == TriageState::kAcknowledged);
  CHECK(RangeOf(world).gate == Gate::kShip);
  CHECK(world.Of(1).acknowledgement != nullptr);

  SUBCASE("a later finding is open") { world.Night({{"rps", 500, kReads}}); }
  SUBCASE("and so is a reopened one") { world.facts().Reopen(PrNumber(2)); }
  CHECK(RangeOf(world).gate == Gate::kBlock);
  CHECK(world.Of(2).acknowledgement == nullptr);
  CHECK(world.assessor().AllRegressions().at(0)->state == TriageState::kOpen);
}

TEST_CASE("accepting a watch does not accept the regression that it becomes") {
  World world;
  world.Step({{"rps", 1000}}, {{"rps", 900}});
  world.Acknowledge(1);
  world.Night({{"rps", 100}});
  CHECK(RangeOf(world).gate == Gate::kBlock);
}

TEST_CASE("a failure cannot be acknowledged, before or after, and a clean PR has nothing to acknowledge") {
  World world;
  world.Step({{"rps", 1000}}, {{"rps", 1000}});
  CHECK_THROWS_AS(world.Acknowledge(1), ConflictError);
  world.facts().Acknowledge({.pr = PrNumber(1), .covers_all = true});
  world.Night({{kCommitsFailed, 1}});
  CHECK_THROWS_AS(world.Acknowledge(1), ConflictError);
  CHECK(RangeOf(world).gate == Gate::kBlock);
  CHECK(world.Of(1).acknowledgement == nullptr);
}

TEST_CASE("dates see a counter that failed within them, on a commit first measured before") {
  World world;
  world.Night({{"rps", 1000}, {kCommitsFailed, 2}});
  world.Night({{kCommitsFailed, 5, kMixFault}});
  const Time rerun = world.now;
  world.Push();
  world.Night({{"rps", 1000}, {kCommitsFailed, 0}});
  const auto since = [&](Time time) { return JudgeRange(world.assessor(), {"from", time}, {"to", world.now}, false); };
  const RangeReport report = since(rerun);
  CHECK(report.gate == Gate::kBlock);
  REQUIRE(report.failures.size() == 1);
  CHECK(report.failures[0].value == 5);
  CHECK(since(rerun + 1).gate == Gate::kShip);
}

}  // namespace
}  // namespace nightjar
