// A PR's own run: what it is held against, and what the learned judge makes of it.

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "support/world.h"

namespace nightjar {
namespace {

constexpr std::string_view kAgainstNightly = "extends = \"keeper\"\n[pool]\nagainst = \"nightly\"\n";

// Thirty nights of a simulated suite, whose first series is noisy by `noise` and the rest by 1 %.
struct BranchSuite : World {
  explicit BranchSuite(double of_noise, const std::string& rules = "generic", double of_machine_noise = 0)
      : World(rules), noise(of_noise), machine_noise(of_machine_noise) {
    for (int night = 0; night < 30; ++night) {
      Push();
      Night(Values());
    }
  }

  Measurements Values(double first_factor = 1, double all_factor = 1, double all_noise = 0.01) {
    if (machine_noise > 0) all_factor *= std::exp(machine_noise * normal(random));
    Measurements values;
    for (const std::string_view name : std::initializer_list<std::string_view>{kMix, "b", "c", "d", "e", "f"}) {
      const double deviation = name == kMix ? std::max(noise, all_noise) : all_noise;
      values.push_back(
          {"time", 100 * all_factor * (name == kMix ? first_factor : 1) * std::exp(deviation * normal(random)), name});
    }
    return values;
  }

  void FillPool(double all_noise = 0.01) {
    for (int other = 900; other < 912; ++other) BranchRun(other, Values(1, 1, all_noise));
  }

  Row OpenWith(const Measurements& values) {
    Open(1);
    BranchRun(1, values);
    return OwnRowOf(1, "time");
  }

  double noise;
  double machine_noise;  // Shared by all series of a run.
  std::mt19937 random{7};
  std::normal_distribution<> normal;
};

TEST_CASE("a steady series makes a regression of what its band would pass") {
  BranchSuite suite(0.01);
  suite.FillPool();
  const Row row = suite.OpenWith(suite.Values(1.09));
  CHECK(row.band == Status::kClean);
  CHECK(row.status == Status::kRegression);
  CHECK(row.usual_pct < 4);
  CHECK(suite.Of(1).alarm);
  CHECK(suite.Of(1).next_step == NextStep::kFixBeforeMerge);
  CHECK(suite.Of(1, Detail::kSummary).verdict == Verdict::kRegression);
  CHECK_FALSE(suite.Of(1).final);
}

TEST_CASE("what its band calls a regression is noise in a wild series, or among wild PR runners") {
  for (const bool runners_wild : {false, true}) {
    BranchSuite suite(runners_wild ? 0.01 : 0.2);
    suite.FillPool(runners_wild ? 0.25 : 0.01);
    Measurements values = suite.Values();
    suite.OpenWith(values);
    values.front().value = *suite.OwnRowOf(1, "time").pre * 1.35;
    suite.Open(2);
    suite.BranchRun(2, values);
    const Row row = suite.OwnRowOf(2, "time");
    CHECK(row.band == Status::kRegression);
    CHECK(row.status == Status::kClean);
    CHECK(NotesOf(row) == "within-noise");
  }
}

TEST_CASE("runs of an unchanged suite are next to never flagged") {
  BranchSuite suite(0.2);
  for (int pr = 1; pr <= 100; ++pr) {
    suite.Open(pr);
    suite.BranchRun(pr, suite.Values(1, 1, 0.08));
  }
  int by_bands = 0;
  int flagged = 0;
  for (int pr = 1; pr <= 100; ++pr) {
    const Assessment assessment = suite.Of(pr);
    by_bands += std::ranges::any_of(assessment.isolated.rows, IsFlagged, &Row::band) ? 1 : 0;
    flagged += assessment.verdict == Verdict::kClean ? 0 : 1;
    CHECK(suite.Of(pr, Detail::kSummary).verdict == assessment.verdict);
  }
  CHECK(by_bands > 40);
  CHECK(flagged <= 4);
}

TEST_CASE("a slow machine is a watch, which a second run or the nightlies settle") {
  BranchSuite suite(0.01);
  suite.FillPool();
  CHECK(NotesOf(suite.OpenWith(suite.Values(1, 1.4))) == "machine-slow");
  CHECK(suite.Of(1).next_step == NextStep::kRunAgain);
  suite.now += 60;
  SUBCASE("it shows again") {
    suite.BranchRun(1, suite.Values(1, 1.4));
    CHECK(suite.VerdictOf(1) == "regression");
  }
  SUBCASE("it does not") {
    suite.BranchRun(1, suite.Values());
    CHECK(suite.VerdictOf(1) == "clean");
  }
  SUBCASE("the nightlies do not bear it out") {
    suite.Merge(1);
    CHECK(suite.VerdictOf(1) == "watch");
    suite.Night(suite.Values());
    CHECK(suite.VerdictOf(1) == "clean");
    CHECK_HOLDS(NotesOf(suite.OwnRowOf(1, "time")), "not-in-nightlies");
  }
  SUBCASE("it is accepted, and they do") {
    suite.Acknowledge(1);
    suite.Merge(1);
    for (int night = 0; night < 10; ++night) {
      suite.Night(suite.Values(1, 1.4));
      suite.Push();
    }
    CHECK(suite.VerdictOf(1) == "regression");
    CHECK_FALSE(suite.Of(1).alarm);
  }
}

TEST_CASE("a suite whose spikes have faded asks more of one run") {
  BranchSuite suite(0.01);
  for (size_t night = 0; night < 40; ++night) {
    Measurements values = suite.Values();
    if (night % 4 == 0) values[1 + night / 4 % 5].value *= 1.5;
    suite.Push();
    suite.Night(values);
  }
  suite.FillPool();
  const Row row = suite.OpenWith(suite.Values(1.1));
  CHECK(row.status == Status::kWatch);
  CHECK(row.confirmation == Confirmation::kUnconfirmed);
  CHECK(NotesOf(row) == "common-in-suite");
}

TEST_CASE("on machines that swing the whole suite, one series that rises alone is still seen") {
  const std::string against = "extends = \"generic\"\n[pool]\nagainst = \"nightly\"\n";
  for (const std::string& rules : {std::string("generic"), against}) {
    BranchSuite suite(0.01, rules, 0.15);
    suite.FillPool();
    suite.machine_noise = 0;
    suite.Open(2);
    suite.BranchRun(2, suite.Values(1, 1.2));
    CHECK(suite.VerdictOf(2) == "clean");
    CHECK(suite.OpenWith(suite.Values(1.2, 1.2)).status == Status::kRegression);
    CHECK(suite.Of(1, Detail::kSummary).verdict == Verdict::kRegression);
  }
}

TEST_CASE("a PR is not blamed for what its base lost after the baseline was measured") {
  for (const std::string against : {"pool", "nightly"}) {
    CAPTURE(against);
    BranchSuite suite(0.01, "extends = \"generic\"\n[pool]\nagainst = \"" + against + "\"\n");
    suite.now += 3600;
    suite.FillPool();
    // As a trial merge does, their runs hold a change that their heads lack.
    for (const int pr : {1, 2, 3}) suite.merge_bases[World::HeadOf(pr)] = suite.Tip();
    suite.Merge(9);
    CHECK(suite.OpenWith(suite.Values(1.5)).status == Status::kRegression);
    suite.Night(suite.Values(1.5));
    suite.now += 3600;
    for (const int pr : {2, 3}) {
      suite.Open(pr);
      suite.BranchRun(pr, suite.Values(pr == 2 ? 1.5 : 1.5 * 1.3));
    }
    for (const int pr : {1, 2, 3}) {
      CHECK_HOLDS(NotesOf(suite.OwnRowOf(pr, "time")), "base-moved");
      CHECK_HOLDS(suite.CaveatsOf(pr), "without this PR");
      CHECK(suite.VerdictOf(pr) == (pr == 3 ? "regression" : "clean"));
      CHECK(suite.Of(pr, Detail::kSummary).verdict == suite.Of(pr).verdict);
    }
  }
}

TEST_CASE("a PR's own step in the nightlies does not excuse its run") {
  BranchSuite suite(0.01);
  suite.FillPool();
  suite.OpenWith(suite.Values(1.5));
  suite.Merge(1);
  suite.Night(suite.Values(1.5));
  CHECK(suite.OwnRowOf(1, "time").status == Status::kRegression);
  CHECK(suite.Of(1).isolated.base_moved.empty());
}

TEST_CASE("a branch run that shows a small step of the nightlies names its PR, and clears the other") {
  BranchSuite suite(0.01);
  suite.FillPool();
  for (const int pr : {1, 2}) {
    suite.Merge(pr);
    suite.BranchRun(pr, suite.Values(pr == 1 ? 1.08 : 1));
  }
  for (int night = 0; night < 3; ++night) {
    suite.Night(suite.Values(1.08));
    suite.Push();
  }
  CHECK(suite.Of(1).attribution == Attribution::kLikely);
  CHECK(suite.Of(1).alarm);
  CHECK(suite.Of(2).cleared == Cleared::kBranchRun);
}

TEST_CASE("with few nightlies the bands decide, and the row says so") {
  World world("generic");
  world.Pool({{"time", 100}});
  world.Open(1);
  world.BranchRun(1, {{"time", 140}});
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(NotesOf(world.OwnRowOf(1, "time")) == "short-history");
}

TEST_CASE("an open PR is pending until its head has a run that can be judged") {
  World world;
  world.Open(1);
  CHECK(world.Of(1).next_step == NextStep::kAwaitBranchRun);
  world.BranchRun(1, {{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "pending");
  world.Pool({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "clean");
  world.Open(1, World::Id("a push"));
  CHECK(world.VerdictOf(1) == "pending");
  CHECK(world.Of(1).isolated.stale);
  world.BranchRun(1, {{"rps", 1000}, {kCommitsFailed, 1}}, 0, World::Id("a push"));
  CHECK(world.VerdictOf(1) == "failure");
  CHECK(world.Of(1).alarm);
}

TEST_CASE("the nightly that counts is the last one that the merge base contains") {
  World world{std::string(kAgainstNightly)};
  const std::string first = world.Night({{"rps", 1000}});
  const std::string base = world.Push();
  world.Push();
  const std::string later = world.Night({{"rps", 2000}});
  world.now += 7200;
  world.Pool({{"rps", 5}});
  world.Open(1);
  world.BranchRun(1, {{"rps", 1000}, {"rps", 1000, kReads}});
  CHECK(world.Of(1).isolated.baseline_commit == later);
  CHECK_HOLDS(world.CaveatsOf(1), "its merge base is unknown");

  world.merge_bases[World::HeadOf(1)] = base;
  const Assessment assessment = world.Of(1);
  CHECK(assessment.isolated.against == Against::kNightly);
  CHECK(assessment.isolated.baseline_commit == first);
  CHECK(assessment.verdict == Verdict::kClean);
  CHECK(NotesOf(world.Find(assessment.isolated.rows, "rps", kReads)) == "no-baseline");

  world.BranchRun(1, {{"rps", 1300}}, 0, base);
  CHECK(world.Of(1).isolated.against == Against::kMergeBase);
  CHECK(world.OwnRowOf(1).pre == 1300);
}

TEST_CASE("a run of the base goes before the pool, is never the head, and ends with a rebase") {
  World world;
  const std::string base = world.Night({{"rps", 1}});
  world.Pool({{"rps", 1000}});
  world.Open(1);
  world.BranchRun(1, {{"rps", 2000}}, 0, base);
  CHECK(world.Of(1).isolated.own_run == nullptr);
  world.BranchRun(1, {{"rps", 1000}});
  CHECK(world.Of(1).isolated.baseline_commit == base);
  CHECK(world.VerdictOf(1) == "regression");
  world.merge_bases[World::HeadOf(1)] = world.Push();
  CHECK(world.Of(1).isolated.against == Against::kPool);
}

}  // namespace
}  // namespace nightjar
