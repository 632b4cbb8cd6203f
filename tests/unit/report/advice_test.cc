#include <doctest/doctest.h>

#include "report/asking.h"

namespace nightjar {
namespace {

TEST_CASE("a slow night of the whole suite is not called short of a regression") {
  World world("generic");
  for (int pr = 1; pr <= 12; ++pr) {
    world.Merge(pr);
    Measurements values;
    const double time = pr < 12 ? 100.0 + pr % 2 : 170;
    for (const char* scenario : {"a", "b", "c", "d", "e"}) values.push_back({"time", time, scenario});
    world.Night(values);
  }
  CHECK_HOLDS(CommentOn(world, 12), "from this PR or a slow machine");
  CHECK_HOLDS(CommentOn(world, 12), "It waits for about 1 more nightly at this level");
  CHECK_LACKS(CommentOn(world, 12), "short of a regression");
}

TEST_CASE("a finding that waits says what for, and why") {
  World world("generic");
  for (int pr = 1; pr <= 31; ++pr) {
    world.Merge(pr);
    world.Night({{"time", pr == 31 ? 140.0 : 100}, {"time", pr == 15 ? 200.0 : 100, kReads}});
  }
  const std::string comment = CommentOn(world, 31);
  CHECK_HOLDS(comment, "Watch: an unconfirmed change for the worse, from this PR or noise");
  CHECK_HOLDS(comment, "unconfirmed, waits for 1 more nightly");
  CHECK_HOLDS(comment, "Findings as strong faded on 1 of this suite's last 29 nights, and its budget");
}

TEST_CASE("counters are not called zero when one is missing") {
  World world;
  world.Night({{"rps", 1000}, {kCommitsFailed, 0}, {"KeeperSnapshotApplysFailed", 0}});
  world.Merge(1);
  world.Night({{"rps", 1000}, {kCommitsFailed, 0}});
  CHECK_HOLDS(CommentOn(world, 1), "zero where reported, but some are missing");
}

TEST_CASE("a branch run's open regression leads where the nightlies would let the author off") {
  World world;
  world.Night({{"rps", 1000}, {kCommitsFailed, 0}});
  world.Pool({{"rps", 1000}, {"write_p99_ms", 100}});
  world.Merge(1);
  world.BranchRun(1, {{"rps", 1000}, {"write_p99_ms", 300}});
  SUBCASE("another PR is to blame") {
    world.Merge(2);
    world.Night({{"rps", 700}});
  }
  SUBCASE("the nightlies recovered") {
    world.Night({{"rps", 700}});
    world.Push();
    world.Night({{"rps", 1000}});
  }
  SUBCASE("a counter was failing before") {
    world.Night({{kCommitsFailed, 1}}, world.steps.front().commit.id);
    world.Night({{"rps", 1000}, {kCommitsFailed, 1}});
  }
  const std::string comment = CommentOn(world, 1);
  CHECK_HOLDS(comment.substr(0, comment.find("**Next:**")), "`write_p99_ms`");
  CHECK_HOLDS(comment, "egression in this PR's branch run");
  CHECK_LACKS(comment, "Probably nothing");
}

TEST_CASE("the comment says why nothing was judged, or why the bands judged") {
  World undirected("generic");
  undirected.Step({{"score", 1}}, {{"score", 2}});
  CHECK_HOLDS(CommentOn(undirected, 1), "which way is better");

  World young("generic");
  young.Step({{"time", 100}}, {{"time", 200}});
  CHECK_HOLDS(CommentOn(young, 1), "Too little history");

  World blank;
  blank.Add(blank.PullAt(1, ""));
  CHECK_HOLDS(CommentOn(blank, 1), "No merge commit is known");
  CHECK_LACKS(CommentOn(blank, 1), "force-pushed");
}

TEST_CASE("a range that ships on an acknowledgement says so at every length") {
  World world;
  world.Nights({1000, 500});
  world.facts().Acknowledge({.pr = PrNumber(1), .covers_all = true});
  const auto range = [&](const std::string& length) {
    return Ask(world.assessor(), AnswerRange, {{"from", "2026-05-01"}, {"length", length}});
  };
  CHECK_HOLDS(range("line"), "1 PR, 1 acknowledged regression.");
  CHECK_HOLDS(range("short"), "1 acknowledged regression");
  CHECK_HOLDS(range("full"), "regression, from this PR, acknowledged");
}

}  // namespace
}  // namespace nightjar
