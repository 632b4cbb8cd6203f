#include "analysis/compare/counters.h"

#include <doctest/doctest.h>

#include "analysis/review/nightly_summary.h"
#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("each counter overrides the verdict, under each of its names") {
  const Rules rules = ReadRules("keeper");
  REQUIRE(rules.counters.size() == 4);
  for (const CounterRule& counter : rules.counters) {
    std::vector<std::string> names = counter.aliases;
    names.push_back(counter.name);
    for (const std::string& name : names) {
      World world;
      const Assessment assessment = world.Step({{"rps", 1000}}, {{"rps", 1500}, {name, 1, "churn-fault"}});
      CHECK(assessment.verdict == Verdict::kFailure);
      CHECK_FALSE(assessment.attribution);
      CHECK(world.snapshot().catalog()[assessment.failures.at(0).series].metric == counter.name);
    }
  }
}

TEST_CASE("a counter counts through the last post of the PR's windows, and no further") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 400, kMixFault}, {kCommitsFailed, 0}});
  world.Merge(1);
  const std::string still_zero = world.Night({{"rps", 1000}, {kCommitsFailed, 0}});
  world.Merge(2);
  world.Night({{"rps", 1000}, {"rps", 400, kMixFault}, {kCommitsFailed, 2}});
  world.Merge(3);
  world.Night({{"rps", 1000}, {"rps", 400, kMixFault}, {kCommitsFailed, 5}});
  REQUIRE(world.Of(1).failures.size() == 1);
  CHECK(world.Of(1).failures[0].zero_at == world.PlaceOf(still_zero));
  CHECK_FALSE(world.Of(2).failures.at(0).zero_at);
  CHECK_FALSE(world.Of(2).failures.at(0).preexisting);
  CHECK(world.Of(3).failures.at(0).preexisting);
}

TEST_CASE("a counter in the baseline alone is a warning") {
  World world;
  const Assessment assessment = world.Step({{"rps", 1000}, {kCommitsFailed, 3}}, {{"rps", 1000}, {kCommitsFailed, 0}});
  CHECK(assessment.verdict == Verdict::kClean);
  CHECK_HOLDS(world.CaveatsOf(1), "non-zero in the baseline");
}

TEST_CASE("a counter that stops reporting is missing, and none at all is not zero") {
  World stopped;
  CHECK(stopped.Step({{"rps", 1000}, {kCommitsFailed, 0}}, {{"rps", 1000}}).verdict == Verdict::kIncomplete);
  World silent;
  CHECK_FALSE(silent.Step({{"rps", 1000}}, {{"rps", 1000}}).adjacent->counters_reported);
}

TEST_CASE("a counter in the PR's own head run needs no nightly, no pool and no place") {
  World world;
  world.Add(world.PullAt(1, World::Id("lost")));
  world.BranchRun(1, {{kCommitsFailed, 1}});
  CHECK(world.VerdictOf(1) == "failure");
  CHECK(world.Of(1).failures.at(0).in_own_run);
}

TEST_CASE("no confound hides a counter") {
  World world("extends = 'keeper'\n[[confounds]]\npr = 1");
  CHECK(world.Step({{"rps", 1000}, {kCommitsFailed, 0}}, {{"rps", 10}, {kCommitsFailed, 1}}).verdict ==
        Verdict::kFailure);
}

TEST_CASE("under generic a benchmark that errored fails, and one that ran counts as zero") {
  World world("generic");
  CHECK(world.Step({{"time", 10}}, {{kErrorMetric, 1}}).verdict == Verdict::kFailure);
  world.Merge(2);
  world.Night({{"time", 10}});
  CHECK(world.VerdictOf(2) == "clean");
  world.Merge(3);
  world.Night({{kErrorMetric, 1}});
  CHECK_FALSE(world.Of(3).failures.at(0).preexisting);
}

TEST_CASE("a counter is missing also from a scenario that skipped a night") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}, {kCommitsFailed, 0, kReads}});
  world.Push();
  world.Night({{"rps", 1000}});
  for (const int pr : {1, 2}) {
    world.Merge(pr);
    world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  }
  CHECK(world.VerdictOf(1) == "incomplete");
  CHECK(NotesOf(world.RowOf(1, kCommitsFailed, kReads)) == "missing");
  CHECK(world.VerdictOf(2) == "clean");
  const Nightly& post = world.snapshot().timeline().Nightlies()[2];
  CHECK(SummariseNightly(world.assessor(), post, Detail::kSummary).verdict == Verdict::kIncomplete);
}

TEST_CASE("an error of a scenario that has no results ends with a nightly that lacks it") {
  World world("generic");
  const auto night = [&](int pr, const Measurements& values) {
    world.Merge(pr);
    world.Night(values);
  };
  const Measurements broken = {{kErrorMetric, 1, "package"}};
  night(1, broken);
  night(2, {{"time", 10, kMixFault}});
  night(3, broken);
  night(4, {{"time", 10}});
  night(5, {{"time", 10}});
  night(6, broken);
  CHECK(world.Of(3).failures.at(0).preexisting);
  CHECK_HOLDS(world.CaveatsOf(4), "non-zero in the baseline");
  CHECK_LACKS(world.CaveatsOf(5), "non-zero in the baseline");
  CHECK_FALSE(world.Of(6).failures.at(0).preexisting);
}

}  // namespace
}  // namespace nightjar
