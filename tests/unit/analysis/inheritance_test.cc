// Nightlies that come from another branch, or from a merge queue.

#include <doctest/doctest.h>

#include <functional>
#include <random>

#include "support/world.h"

namespace nightjar {
namespace {

// The branches "master" and "release", which share the commits a, b and c.
struct TwoBranches {
  static LineUpdate Line(std::string_view commits, bool rewritten = true) {
    LineUpdate update{rewritten};
    for (const char name : commits) update.steps.push_back({{World::Id({&name, 1})}});
    return update;
  }

  void Measure(const std::string& branch, std::string_view commit, const Measurements& values, bool pr_only = false) {
    history.AddResults(ResultsOf(values, {.commit = World::Id(commit),
                                          .time = 1,
                                          .branch = branch,
                                          .digest = fmt::format("{} {}", branch, commit),
                                          .pr_only = pr_only}));
  }

  const Snapshot& Of(size_t branch) {
    revisions = history.Publish();
    return *revisions[branch].snapshot;
  }

  // Such as "0:10* 3:40", where a star marks an inherited nightly.
  std::string Points(size_t branch, std::string_view scenario = kMix) {
    const Snapshot& snapshot = Of(branch);
    const Column& column = snapshot.timeline()[snapshot.catalog().Find(scenario, "default", "rps", "").value()];
    std::vector<std::string> points;
    for (const Place place : column.places()) {
      points.push_back(fmt::format("{}:{}{}", place, *column.At(place), snapshot.IsInherited(place) ? "*" : ""));
    }
    return fmt::format("{}", fmt::join(points, " "));
  }

  std::vector<std::function<void()>> Facts() {
    return {[&] { history.Advance(0, Line("abcm")); },
            [&] { history.Advance(1, Line("abcr")); },
            [&] {
              Measure("", "a", {{"rps", 10}});
            },
            [&] {
              Measure("master", "b", {{"rps", 20}, {"rps", 21, kReads}, {"read_p99_ms", 5}});
            },
            [&] {
              Measure("release", "b", {{"rps", 25}});
            },
            [&] {
              Measure("release", "c", {{"rps", 35}});
            },
            [&] {
              Measure("master", "m", {{"rps", 40}});
            },
            [&] {
              Measure("release", "r", {{"rps", 45}});
            }};
  }

  History history{std::make_shared<const Rules>(ReadRules("keeper")), {"master", "release"}, 1, {}};
  std::vector<History::Revision> revisions;
};

TEST_CASE("a release branch inherits the scenarios that it has not measured itself, in any order of arrival") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    TwoBranches two;
    auto facts = two.Facts();
    std::shuffle(facts.begin(), facts.end(), std::mt19937(seed));
    for (const auto& fact : facts) {
      fact();
      two.history.Publish();
    }
    CHECK(two.Points(0) == "0:10 1:20 3:40");
    CHECK(two.Points(1) == "0:10* 1:25 2:35 3:45");
    CHECK(two.Points(1, kReads) == "1:21");
    const Snapshot& release = two.Of(1);
    CHECK(release.timeline()[release.catalog().Find(kMix, "default", "read_p99_ms", "").value()].size() == 0);
    CHECK(DescribeDataWarnings(release).empty());
    CHECK(release.BranchMeasuring(Place(0)) == "master");
    CHECK(release.BranchMeasuring(Place(1)) == "release");
  }
}

TEST_CASE_FIXTURE(TwoBranches, "what is inherited follows retractions and both lines") {
  for (const auto& fact : Facts()) fact();
  history.Publish();
  SUBCASE("the trunk's run is retracted") {
    history.WithdrawRuns({" a", "master b"});
    CHECK(Points(1) == "1:25 2:35 3:45");
    CHECK(revisions[1].changed_from == Place(0));
    CHECK(Points(1, kReads).empty());
  }
  SUBCASE("its own run is retracted") {
    history.WithdrawRuns({"release b"});
    CHECK(Points(1) == "0:10* 1:20* 2:35 3:45");
  }
  SUBCASE("the trunk loses a commit") {
    history.Advance(0, Line("ax"));
    CHECK(Points(1, kReads).empty());
    CHECK(Points(1) == "0:10* 1:25 2:35 3:45");
  }
  SUBCASE("the release branch is cut again, and then moves on with the trunk") {
    history.Advance(1, Line("abc"));
    CHECK(Points(1) == "0:10* 1:25 2:35");
    history.Advance(1, Line("m", false));
    CHECK(Points(1) == "0:10* 1:25 2:35 3:40*");
  }
  SUBCASE("the trunk's later nightlies change nothing") {
    history.Advance(0, Line("n", false));
    Measure("master", "n", {{"rps", 50}});
    Of(1);
    CHECK_FALSE(revisions[1].changed_from);
  }
}

TEST_CASE_FIXTURE(TwoBranches, "a merge queue's run is nothing until its commit lands, and then a nightly") {
  history.Advance(0, Line("a"));
  Measure("gh-readonly-queue/master/pr-1-abc", "b", {{"rps", 20}});
  Measure("gh-readonly-queue/master/pr-2-abc", "x", {{"rps", 99}});
  CHECK(Points(0).empty());
  CHECK(DescribeDataWarnings(Of(0)).empty());
  CHECK(Of(0).pr_runs().Unnumbered().empty());

  Measure("gh-readonly-queue/master/pr-3-abc", "c", {{"rps", 30}}, true);
  Measure("gh-readonly-queue/master-2/pr-4-abc", "d", {{"rps", 40}});
  history.Advance(0, Line("bcd", false));
  history.Advance(1, Line("ab"));
  CHECK(Points(0) == "1:20");
  CHECK(Points(1) == "1:20*");
}

}  // namespace
}  // namespace nightjar
