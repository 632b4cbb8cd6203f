// When a PR gets its comment, an edit or a follow-up.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

TEST_CASE_FIXTURE(Story, "nothing is posted until a nightly holds the PR") {
  Night(1000);
  const int pr = Merge();
  Wait(kHour);
  CHECK(VerdictOf(pr) == Verdict::kPending);
  CHECK(hosted.writes == 0);
  Night(990);
  CHECK_HOLDS(Comment(pr), kClean);
}

TEST_CASE_FIXTURE(Story, "clean waits for both kinds of nightly, but a regression does not") {
  Night({{"rps", 1000}, {"rps", 500, kMixFault}});
  const int harmless = Merge();
  Night(1000);
  const int harmful = Merge();
  Night(700);
  CHECK_HOLDS(Comment(harmful), kRegression);
  CHECK(Comment(harmless).empty());
  Night({{"rps", 500, kMixFault}});
  CHECK_HOLDS(Comment(harmless), kClean);
}

TEST_CASE_FIXTURE(Story, "a worse verdict edits the comment, and adds one follow-up") {
  const int pr = Judged(1000);
  CHECK_HOLDS(Comment(pr), kClean);
  // Reruns pull the median down.
  for (const double rps : {300, 200}) {
    Night(rps);
    CHECK_HOLDS(Comment(pr), kRegression);
    CHECK(FollowUps(pr) == 1);
  }
  Night({{kCommitsFailed, 1}});
  Restart();
  CHECK_HOLDS(Comment(pr), kFailure);
  CHECK(FollowUps(pr) == 2);
}

TEST_CASE_FIXTURE(Story, "a nightly in shards is reported when it is whole, and a failure counter at once") {
  config.settle_seconds = kHour;
  Night({{"rps", 1000}, {"rps", 9000, kReads}});
  const int first = Merge();
  Night(700);
  CHECK(hosted.writes == 0);
  Night({{"rps", 9000, kReads}});
  CHECK_HOLDS(Comment(first), kRegression);
  const int second = Merge();
  Night({{kCommitsFailed, 2}});
  CHECK_HOLDS(Comment(second), kFailure);
}

TEST_CASE_FIXTURE(Story, "a nightly that stays partial is reported after the quiet time") {
  config.settle_seconds = kHour;
  Night({{"rps", 1000}, {"rps", 9000, kReads}});
  const int pr = Merge();
  Night(1000);
  Wait(kHour - 10);
  CHECK(hosted.writes == 0);
  Wait(10);
  CHECK_HOLDS(Comment(pr), "incomplete");
}

TEST_CASE_FIXTURE(Story, "results that come before their commit are placed later") {
  const std::string before = Night(1000);
  const int pr = Merge();
  Reset(before);
  Night({{"rps", 700}}, {.commit = CommitOf(pr)});
  CHECK(hosted.writes == 0);
  Reset(CommitOf(pr));
  Wait(kHour);
  CHECK_HOLDS(Comment(pr), kRegression);
}

TEST_CASE_FIXTURE(Story, "history from before comment_since is judged, but not posted") {
  repo.comment_since = now + kSecondsPerDay;
  repo.summary_issue = kSummaryIssue;
  const int old = Judged(700);
  Wait(kSecondsPerDay);
  const int recent = Merge();
  Night(700);
  CHECK(VerdictOf(old) == Verdict::kRegression);
  CHECK(Comment(old).empty());
  CHECK_HOLDS(Comment(recent), kClean);
  CHECK(hosted.Bodies(kSummaryIssue).size() == 1);
}

TEST_CASE_FIXTURE(Story, "a force-push orphans a PR and its nightly") {
  const std::string base = Tip();
  const int orphan = Judged(500);
  Reset(base);
  const int pr = Merge();
  Night(1000);
  CHECK_HOLDS(Comment(pr), kClean);
  CHECK_LACKS(Comment(pr), "improved");
  CHECK_HOLDS(Comment(orphan), "Not on the tracked branch");
}

TEST_CASE_FIXTURE(Story, "a branch takes no baseline from a commit that only another has") {
  repo.branches.emplace_back("25.3");
  Reset(Tip(), "25.3");
  Push();
  Night(1000);
  const int first = Merge("25.3");
  Night({{"rps", 400}}, {.branch = "25.3"});
  const int second = Merge("25.3");
  const int on_master = Merge();
  Night({{"rps", 400}}, {.branch = "25.3"});
  Night(700);
  CHECK_HOLDS(Comment(first), "incomplete");
  CHECK_HOLDS(Comment(second), kClean);
  CHECK_HOLDS(Comment(on_master), "from this PR");
}

TEST_CASE("comment_on limits comments, but not labels") {
  for (const auto& [level, first_commented] :
       {std::pair{Verdict::kClean, 1}, {Verdict::kWatch, 2}, {Verdict::kRegression, 3}}) {
    Story story;
    story.repo.comment_on = level;
    story.repo.label = true;
    story.Night(1000);
    for (const auto& [rps, label] : {std::pair{1000, "perf: clean"}, {900, "perf: watch"}, {500, "perf: regression"}}) {
      const int pr = story.Merge();
      story.Night(rps);
      CHECK(story.Comment(pr).empty() == (pr < first_commented));
      CHECK(story.hosted.labels[PrNumber(pr)] == label);
    }
  }
}

TEST_CASE_FIXTURE(Story,
                  "a regression in the PR's own run fails its check, whatever the nightlies say of other series") {
  repo.check = true;
  Night(1000);
  const std::array prs = {Merge(), Merge(), Merge()};
  for (const int pr : prs) {
    Upload({{"rps", 1000}, {"write_p99_ms", pr == 1 ? 20.0 : 10}}, {.commit = World::HeadOf(pr), .pr = PrNumber(pr)});
  }
  Night(900);
  CHECK_HOLDS(Comment(1), "Performance regression in this PR's branch run");
  CHECK(hosted.checks.at(PrNumber(1)).conclusion == CommitCheck::Conclusion::kFailure);
  CHECK(hosted.checks.at(PrNumber(2)).conclusion == CommitCheck::Conclusion::kWarning);
}

TEST_CASE("whichever call fails, in whichever way, each post ends up made once") {
  for (const char* call : {"describe", "list", "create", "edit", "label", "check"}) {
    for (const auto fault : {Hosted::Fault::kUnreachable, Hosted::Fault::kBadGateway, Hosted::Fault::kReplyLost}) {
      INFO(std::string(call), ", fault ", static_cast<int>(fault));
      Story story;
      story.repo.label = story.repo.check = true;
      for (const double rps : {1000, 100}) {
        story.hosted.Fail(call, fault, kUntilMended);
        rps == 1000 ? void(story.Judged(rps)) : void(story.Night(rps));
        story.Restart();
        story.Mend();
      }
      CHECK_HOLDS(story.Comment(1), kRegression);
      CHECK(story.FollowUps(1) == 1);
      CHECK(story.hosted.labels.at(PrNumber(1)) == "perf: regression");
      CHECK(story.hosted.checks.at(PrNumber(1)).conclusion == CommitCheck::Conclusion::kFailure);
    }
  }
}

}  // namespace
}  // namespace nightjar
