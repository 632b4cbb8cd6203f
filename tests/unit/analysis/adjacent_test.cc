#include "analysis/compare/adjacent.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("a scenario that skips a night is bridged, in a window of its own") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 9000, kReads}});
  world.Merge(1);
  world.Night({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "incomplete");
  CHECK(NotesOf(world.RowOf(1, "rps", kReads)) == "missing");
  CHECK_FALSE(world.RowOf(1, "rps", kReads).post);

  world.Merge(2);
  world.Night({{"rps", 1000}, {"rps", 4500, kReads}});
  const Assessment assessment = world.Of(1);
  CHECK(assessment.verdict == Verdict::kRegression);
  REQUIRE(assessment.adjacent->windows.size() == 2);
  CHECK(assessment.adjacent->windows[0].pulls == Prs(1));
  CHECK(assessment.adjacent->windows[1].pulls == Prs(1, 2));
  CHECK(assessment.co_merged.Pulls() == Prs(2));
}

TEST_CASE("pre and post may be 14 nightlies apart, and no more") {
  for (const int apart : {14, 15}) {
    World world;
    world.Night({{"rps", 1000}, {"rps", 9000, kReads}});
    for (int pr = 1; pr < apart; ++pr) {
      world.Merge(pr);
      world.Night({{"rps", 1000}});
    }
    world.Push();
    world.Night({{"rps", 1000}, {"rps", 9000, kReads}});
    CHECK(NotesOf(world.RowOf(1, "rps", kReads)) == (apart == 14 ? "" : "missing"));
    CHECK(NotesOf(world.RowOf(2, "rps", kReads)) == (apart == 14 ? "" : "new"));
    CHECK(world.VerdictOf(2) == "clean");
  }
}

TEST_CASE("a kind is awaited while fewer than 7 nightlies follow its last") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 400, kMixFault}});
  world.Merge(1);
  for (int nights = 1; nights <= 7; ++nights) {
    world.Night({{"rps", 1000}});
    world.Push();
    CHECK(world.VerdictOf(1) == "clean");
    CHECK(world.Of(1).final == (nights == 7));
  }
  const Row row = world.RowOf(1, "rps", kMixFault);
  CHECK(row.fallback == Fallback::kPost);
  CHECK(row.status == Status::kNoData);
  CHECK(NotesOf(row) == "cross-kind");
  CHECK(row.pre == 400);
  CHECK(row.post == 1000);
  CHECK_FALSE(row.delta_pct);
}

TEST_CASE("with nothing judged, an awaited kind is pending and an abandoned one incomplete") {
  World world;
  world.Step({{"rps", 1000}}, {{"rps", 400, kMixFault}});
  CHECK(world.VerdictOf(1) == "pending");
  for (int night = 0; night < 6; ++night) {
    world.Push();
    world.Night({{"rps", 400, kMixFault}});
  }
  CHECK(world.VerdictOf(1) == "incomplete");
}

TEST_CASE("a kind that returns without a series makes it missing, however late") {
  World world;
  world.Step({{"rps", 1000}, {"rps", 400, kMixFault}}, {{"rps", 1000}});
  for (int night = 0; night < 20; ++night) {
    world.Push();
    world.Night({{"rps", 1000}});
  }
  CHECK(world.Of(1, Detail::kSummary).verdict == Verdict::kClean);
  world.Push();
  world.Night({{"rps", 400, "churn-fault"}});
  CHECK(world.Of(1, Detail::kSummary).verdict == Verdict::kIncomplete);
}

TEST_CASE("a new series is kept and not judged; a new kind falls back to the primary nightly") {
  World world;
  const Assessment assessment = world.Step(
      {{"rps", 1000}}, {{"rps", 1000}, {"rps", 5, kReads}, {"rps", 400, kMixFault}, {"rps", 7, "churn-fault"}});
  CHECK(assessment.verdict == Verdict::kClean);
  CHECK(world.RowOf(1, "rps", kReads).fallback == Fallback::kNone);
  CHECK(NotesOf(world.RowOf(1, "rps", kReads)) == "new");
  CHECK(world.RowOf(1, "rps", kMixFault).fallback == Fallback::kPre);
  CHECK(world.RowOf(1, "rps", kMixFault).pre == 1000);
  CHECK(NotesOf(world.RowOf(1, "rps", kMixFault)) == "new cross-kind");
  CHECK_FALSE(world.RowOf(1, "rps", "churn-fault").pre);
}

TEST_CASE("a twin may have no suffix") {
  World world;
  world.Step({{"rps", 1000, "sort"}}, {{"rps", 400, "sort-fault"}});
  CHECK(world.RowOf(1, "rps", "sort-fault").pre == 1000);
  CHECK(world.RowOf(1, "rps", "sort").post == 400);
}

TEST_CASE("a series that was retired before the PR has no row") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 9000, kReads}});
  world.Push();
  CHECK(world.Step({{"rps", 1000}}, {{"rps", 1000}}).adjacent->rows.size() == 1);
}

TEST_CASE("no baseline is never clean, and no nightly is pending") {
  World world;
  world.Merge(1);
  CHECK(world.VerdictOf(1) == "pending");
  CHECK_FALSE(world.Of(1).final);
  world.Night({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "incomplete");
  CHECK(world.Of(1).final);
}

TEST_CASE("kinds that alternate have their own windows") {
  World world;
  world.Night({{"rps", 400, kMixFault}});
  world.Merge(1);
  world.Night({{"rps", 1000}});
  world.Merge(2);
  world.Night({{"rps", 400, kMixFault}});
  world.Merge(3);
  world.Night({{"rps", 1000}});
  const Assessment assessment = world.Of(2);
  REQUIRE(assessment.adjacent->windows.size() == 2);
  CHECK(assessment.adjacent->windows[0].pulls == Prs(1, 2));
  CHECK(assessment.adjacent->windows[1].pulls == Prs(2, 3));
  CHECK(assessment.co_merged.Pulls() == Prs(1, 3));
  CHECK(assessment.final);
}

TEST_CASE("an info metric makes no window") {
  World world;
  world.Step({{"rps", 1000}, {"ops", 5, kReads}}, {{"rps", 1000}});
  world.Merge(2);
  world.Night({{"rps", 1000}, {"ops", 5, kReads}});
  CHECK(world.Of(1).co_merged.Pulls().empty());
}

}  // namespace
TEST_CASE("a renamed scenario keeps its history") {
  World world("[renames]\n\"Benchmark*\" = \"kv.Benchmark*-8\"\nold = \"new\"\n\"ab*ba\" = \"x\"");
  const Assessment assessment =
      world.Step({{"rps", 1000, "BenchmarkGet"}, {"rps", 1000, "old"}, {"rps", 5, "aba"}},
                 {{"rps", 500, "kv.BenchmarkGet-8"}, {"rps", 1000, "new"}, {"rps", 5, "aba"}});
  CHECK(assessment.adjacent->rows.size() == 3);
  CHECK(world.RowOf(1, "rps", "kv.BenchmarkGet-8").delta_pct == -50);
  CHECK(world.RowOf(1, "rps", "new").status == Status::kClean);
  CHECK(world.RowOf(1, "rps", "aba").status == Status::kClean);
  CHECK_HOLDS(RefusalOf([] { RulesFrom("[renames]\na = \"b*\""); }), "own.toml:2: renames.a");
}

}  // namespace nightjar
