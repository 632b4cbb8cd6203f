#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

struct WithRelease : Story {
  WithRelease() {
    repo.branches = {"master", "release"};
    repo.summary_issue = kSummaryIssue;
  }
  size_t Posted() const { return hosted.Bodies(kSummaryIssue, "").size(); }
};

TEST_CASE_FIXTURE(WithRelease, "the first PR of a release branch has a baseline, and no nightly is told twice") {
  Reset(Night(1000), "release");
  const int pr = Merge("release");
  Reconcile();
  CHECK(Posted() == 1);
  Night({{"rps", 700}}, {.branch = "release"});
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  CHECK(Posted() == 2);
  Restart();
  CHECK(Posted() == 2);
}

TEST_CASE_FIXTURE(WithRelease, "a release branch that has only inherited does not fall silent") {
  Reset(Tip(), "release");
  Night(1000);
  Wait(repo.silence_seconds + 2 * kHour);
  CHECK(hosted.Bodies(kSummaryIssue, "<!-- nightjar:silence").size() == 1);
}

TEST_CASE_FIXTURE(WithRelease, "a release branch's summary is retracted, though it inherits a nightly there") {
  Reset(Tip(), "release");
  Night(1000);
  Retract(Night({{"rps", 1000}}, {.id = "own", .branch = "release"}), "own");
  std::vector<std::string> summaries = hosted.Bodies(kSummaryIssue, "");
  REQUIRE(summaries.size() == 2);
  CHECK_LACKS(summaries[0], "was retracted");
  CHECK_HOLDS(summaries[1], "was retracted");
}

TEST_CASE_FIXTURE(Story, "a baseline that is inherited only after a change of settings is no news") {
  repo.branches = {"release"};
  Reset(Tip(), "release");
  Night({{"rps", 1000}}, {.branch = "master"});
  const int pr = Merge("release");
  Night({{"rps", 700}}, {.branch = "release"});
  const std::string before = Comment(pr);
  CHECK_HOLDS(before, "incomplete");
  repo.branches = {"master", "release"};
  repo.rules = RulesFrom("extends = 'keeper'");
  Restart();
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  CHECK(Comment(pr) == before);
  CHECK(FollowUps(pr) == 0);
}

TEST_CASE_FIXTURE(Story, "the store remembers that a merge queue's run may not be a nightly") {
  for (const bool pr_only : {true, false}) {
    Push();
    Night(1000);
    const int pr = Merge();
    Night({{"rps", 700}}, {.commit = Tip(), .branch = "gh-readonly-queue/master/pr-1-abc", .pr_only = pr_only});
    Restart();
    CHECK(VerdictOf(pr) == (pr_only ? Verdict::kPending : Verdict::kRegression));
  }
}

TEST_CASE_FIXTURE(Story, "the store remembers which PRs a body reverts") {
  const int pr = Merge();
  ForgePull revert{{PrNumber(2), "Undo it", ++now, Push(), "master"}, now};
  revert.reverts = Prs(99, pr);
  store.AddPulls(Watched().id, {revert});
  Restart();
  CHECK(Watched().facts.Latest()->Branch("master").snapshot->RevertOf(PrNumber(pr)) == Revert{Place(2), PrNumber(2)});
}

}  // namespace
}  // namespace nightjar
