#include "analysis/history/snapshot.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

Results RunWithDigest(const std::string& commit, double rps, const std::string& digest) {
  return ResultsOf({{"rps", rps}}, {.commit = commit, .id = digest, .digest = digest});
}

TEST_CASE("a reader keeps the snapshot that it took, and leaves nothing stale for the next") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Night({{"rps", 1000}});
  Assessor& overtaken = world.assessor();
  for (const double rerun : {500, 500}) world.Night({{"rps", rerun}});
  world.Merge(2);
  world.snapshot();

  // It compares its gap only now, after the cache has moved on.
  CHECK(overtaken.Assess(PrNumber(1), Detail::kSummary).verdict == Verdict::kClean);
  CHECK(overtaken.Assess(PrNumber(1), Detail::kFull).verdict == Verdict::kClean);
  CHECK_THROWS_AS(overtaken.Assess(PrNumber(2), Detail::kFull), NotFoundError);
  CHECK(world.Of(1, Detail::kSummary).verdict == Verdict::kRegression);
  CHECK(world.Of(1, Detail::kFull).verdict == Verdict::kRegression);
}

TEST_CASE("a snapshot outlives a force-push and its history") {
  std::optional<Assessor> reader;
  {
    World world;
    const std::string root = world.Tip();
    world.Step({{"rps", 1000}}, {{"rps", 500}});
    reader = world.assessor();
    world.ForcePushTo(root);
    CHECK(world.VerdictOf(1) == "unmapped");
  }
  const Assessment assessment = reader->Assess(PrNumber(1), Detail::kFull);
  CHECK(assessment.verdict == Verdict::kRegression);
  CHECK(assessment.pull->location.commit->subject == "A change (#1)");
}

TEST_CASE("a new nightly and a retraction both leave distant comparisons as they are") {
  World world;
  world.Nights(std::vector<double>(40, 1000));
  const auto comparison = [&] { return world.Of(2, Detail::kSummary).adjacent; };
  const auto first = comparison();
  world.Add(RunWithDigest(world.Merge(40), 500, "bad"));
  CHECK(world.VerdictOf(40) == "regression");
  CHECK(comparison() == first);
  world.facts().WithdrawRuns({"bad"});
  CHECK(world.VerdictOf(40) == "pending");
  CHECK(world.changed_from > Place(20));
  CHECK(comparison() == first);
}

TEST_CASE("a new point reopens as many comparisons as the judge says that it reads ahead") {
  for (const int follow_up : {2, 5}) {
    World world(fmt::format("adjacent = {{max_gap = 1, await_nightlies = 1}}\nlearned.follow_up = {}", follow_up));
    CHECK(MakeJudge(world.snapshot().rules())->reach().ahead == follow_up);
    world.Nights(std::vector<double>(30, 1000));
    const auto comparison = [&](int pr) { return world.Of(pr, Detail::kSummary).adjacent; };
    const auto within = comparison(30 - follow_up);
    const auto beyond = comparison(30 - follow_up - 3);
    world.Merge(30);
    world.Night({{"rps", 1000}});
    CHECK(comparison(30 - follow_up) != within);
    CHECK(comparison(30 - follow_up - 3) == beyond);
  }
}

TEST_CASE("branches share their PR runs and their series") {
  Project project(ReadRules("keeper"), {"master", "release"});
  project.history().AddResults(ResultsOf({{"rps", 1}}, {.commit = World::HeadOf(1), .time = 0, .pr = PrNumber(1)}));
  const std::vector<Project::Revision> branches = project.Publish();
  CHECK(branches[0].view.snapshot->pr_runs().AtCommit(World::HeadOf(1)).size() == 1);
  CHECK(&branches[0].view.snapshot->pr_runs() == &branches[1].view.snapshot->pr_runs());
  CHECK(&branches[0].view.snapshot->catalog() == &branches[1].view.snapshot->catalog());
}

}  // namespace
}  // namespace nightjar
