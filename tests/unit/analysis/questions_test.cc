#include <doctest/doctest.h>

#include "analysis/compare/diff.h"
#include "analysis/compare/noise.h"
#include "analysis/review/explanation.h"
#include "analysis/review/nightly_summary.h"
#include "support/world.h"

namespace nightjar {
namespace {

NightlySummary LatestSummary(World& world) {
  return SummariseNightly(world.assessor(), world.snapshot().timeline().Nightlies().back(), Detail::kFull);
}

TEST_CASE("a summary has what landed, moved and went missing, and the regressions still open") {
  World world;
  world.Step({{"rps", 1000}, {"rps", 50, kReads}, {"read_p99_ms", 10}},
             {{"rps", 500}, {"rps", 50, kReads}, {"read_p99_ms", 10}});
  CHECK(LatestSummary(world).verdict == Verdict::kRegression);
  CHECK(LatestSummary(world).open.empty());

  world.Merge(2);
  world.Push();
  world.Night({{"rps", 500}, {"read_p99_ms", 5}});
  const NightlySummary summary = LatestSummary(world);
  CHECK(summary.verdict == Verdict::kIncomplete);
  CHECK(summary.landed.pulls == Prs(2));
  CHECK(summary.landed.other_commits == 1);
  CHECK(summary.judged == 2);
  CHECK(summary.moved.at(0).improved);
  CHECK(summary.missing.size() == 1);
  CHECK(summary.open.at(0).landed.pulls == Prs(1));

  world.Night({{kCommitsFailed, 1}});
  CHECK(LatestSummary(world).verdict == Verdict::kFailure);
}

TEST_CASE("a nightly is complete once it has every series of the last of its kind") {
  World world;
  const auto complete = [&] { return IsComplete(world.snapshot(), world.snapshot().timeline().Nightlies().back()); };
  world.Night({{"rps", 1000}, {"rps", 50, kReads}});
  CHECK_FALSE(complete());
  world.Push();
  world.Night({{"rps", 400, kMixFault}});
  world.Push();
  world.Night({{"rps", 1000}});
  CHECK_FALSE(complete());
  world.Night({{"rps", 50, kReads}});
  CHECK(complete());
}

TEST_CASE("explain finds the step of that day, its PRs, and what moved with it") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 100, kReads}, {"lock_wait", 10}});
  world.Merge(100670);
  world.Merge(2);
  world.Night({{"rps", 500}, {"rps", 80, kReads}, {"lock_wait", 40}});
  const Explanation found = Explain(world.assessor(), {.metric = "rps"}, {"day", ParseIsoTime("2026-05-06")});
  CHECK(found.row.delta_pct == -50);
  CHECK(found.window.pulls == Prs(2, 100670));
  CHECK(found.confounds.size() == 2);
  CHECK(found.moved_with.at(0).post == 80);
  CHECK(found.deeper.at(0).post == 40);
  CHECK(found.around == Places(0, 2));

  CHECK_HOLDS(RefusalOf([&] {
                Explain(world.assessor(), {.metric = "rps"}, {"first", {}, Place(0)});
              }),
              "nothing to explain");
  CHECK_HOLDS(RefusalOf([&] {
                Explain(world.assessor(), {.metric = "rsp"}, {"tip", {}, Place(2)});
              }),
              "did you mean \"rps\"");
}

TEST_CASE("diff compares any two nightlies, and names the nearest for a commit that has none") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 5, kReads}, {kCommitsFailed, 2}});
  world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 900}, {"read_p99_ms", 3}, {kCommitsFailed, 4}});
  const Diff diff = CompareNightlies(world.snapshot(), Place(0), Place(2));
  CHECK(world.Find(diff.rows).status == Status::kWatch);
  CHECK(NotesOf(world.Find(diff.rows, "rps", kReads)) == "missing");
  CHECK(NotesOf(world.Find(diff.rows, "read_p99_ms")) == "new");
  CHECK(diff.landed.pulls == Prs(1, 2));
  REQUIRE(diff.failures.size() == 2);
  CHECK(diff.failures[0].preexisting);
  CHECK(world.Find(CompareNightlies(world.snapshot(), Place(2), Place(0)).rows).improved);

  const std::string refusal = RefusalOf([&] { CompareNightlies(world.snapshot(), Place(0), Place(1)); });
  CHECK_HOLDS(refusal, world.Tip());
  CHECK_HOLDS(refusal, "1 commit earlier");
}

TEST_CASE("noise is the sample standard deviation over the median, and absent where it has no meaning") {
  World world;
  world.Nights({10, 20, 60});
  world.Night({{"write_p99_ms", 0}});
  const std::vector<SeriesNoise> noise =
      MeasureNoise(world.snapshot(), SelectSeries(world.snapshot(), {}), Places(0, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  REQUIRE(noise.size() == 2);
  CHECK(noise[0].median == 20);
  CHECK(noise[0].stddev.value_or(0) == doctest::Approx(26.4575));
  CHECK(noise[0].cv.value_or(0) == doctest::Approx(1.32288));
  CHECK(noise[0].p95 == doctest::Approx(56));
  CHECK_FALSE(noise[1].stddev);
  CHECK_FALSE(noise[1].cv);
}

TEST_CASE("the usual noise leaves a step out, and noise keeps to the nightlies that are asked for") {
  World world;
  world.Nights({100, 101, 100, 101, 130, 131, 130, 131});
  const auto over = [&](const std::vector<Place>& nightlies) {
    return MeasureNoise(world.snapshot(), SelectSeries(world.snapshot(), {}), nightlies).at(0);
  };
  const SeriesNoise whole = over(Places(0, 1, 2, 3, 4, 5, 6, 7));
  CHECK(whole.cv.value() > 0.1);
  CHECK(whole.usual_pct.value() == doctest::Approx(1).epsilon(0.01));
  CHECK(over(Places(4, 5, 6, 7)).median == 130.5);
  CHECK_FALSE(over(Places(6, 7)).usual_pct);
}

}  // namespace
}  // namespace nightjar
