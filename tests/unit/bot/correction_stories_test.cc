// What is posted when the facts change again while a post is failing, or across a change of settings.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

void RestartWithNewSettings(Story& story) {
  story.Stop();
  story.config.public_url = "https://nightjar.example.org";
  story.Mend();
}

TEST_CASE_FIXTURE(Story, "an edit whose reply was lost is taken back") {
  const int pr = Judged(1000);
  hosted.Fail("edit", Fault::kReplyLost, kUntilMended);
  Night({{kCommitsFailed, 3}}, {.id = "bad"});
  CHECK_HOLDS(Comment(pr), kFailure);
  Retract(CommitOf(pr), "bad");
  Mend();
  CHECK_HOLDS(Comment(pr), kClean);
  CHECK_HOLDS(Comment(pr), "withdrawn");
  CHECK(FollowUps(pr) == 0);
  CHECK(Watched().Health().errors.empty());
}

TEST_CASE_FIXTURE(Story, "a comment that was never created is not created as a placeholder") {
  hosted.Fail("create", Fault::kBadGateway, kUntilMended);
  const int pr = Judged(700);
  CHECK(Watched().Health().errors.contains("publish"));
  Retract(CommitOf(pr));
  Mend();
  CHECK(hosted.comments.empty());
  Night(1000);
  CHECK_HOLDS(Comment(pr), kClean);
}

TEST_CASE_FIXTURE(Story, "bad news after a retraction gets a follow-up each time") {
  Night(1000);
  const int pr = Merge();
  Night({{"rps", 1000}, {kCommitsFailed, 3}});
  for (const auto& [rps, follow_ups] : {std::pair{600, 1U}, {500, 2U}}) {
    Retract(CommitOf(pr));
    CHECK_HOLDS(Comment(pr), kWaiting);
    Night(rps);
    CHECK_HOLDS(Comment(pr), kRegression);
    CHECK(FollowUps(pr) == follow_ups);
  }
}

TEST_CASE_FIXTURE(Story, "an owed correction outlives a change of settings") {
  const int pr = Judged(700);
  SUBCASE("the edit failed") { hosted.Fail("edit", Fault::kBadGateway, kUntilMended); }
  SUBCASE("the edit was never tried") {
    hosted.Fail("*", Fault::kBadGateway, kUntilMended);
    Restart();
  }
  Retract(CommitOf(pr));
  CHECK_HOLDS(Comment(pr), kRegression);
  RestartWithNewSettings(*this);
  CHECK_HOLDS(Comment(pr), kWaiting);
}

TEST_CASE_FIXTURE(Story, "a recovery that came during an outage outlives a change of settings") {
  const int pr = Judged(700);
  hosted.Fail("*", Fault::kBadGateway, kUntilMended);
  Restart();
  Merge();
  Night(1000);
  CHECK_LACKS(Comment(pr), "recovered");
  RestartWithNewSettings(*this);
  CHECK_HOLDS(Comment(pr), "recovered");
}

TEST_CASE_FIXTURE(Story, "a follow-up that was given up outlives a change of settings") {
  const int pr = Judged(1000);
  hosted.Fail("create", Fault::kRefused, kUntilMended);
  Night(100);
  Wait(kHour);
  CHECK_HOLDS(Watched().Health().errors.at("publish"), "gave up");
  RestartWithNewSettings(*this);
  CHECK(FollowUps(pr) == 1);
}

TEST_CASE_FIXTURE(Story, "a rerun that changed nothing does not let new rules rewrite the comment") {
  const int pr = Judged(970);
  Wait(60);
  Night(970);
  const int writes = hosted.writes;
  Stop();
  repo.rules = RulesFrom("extends = 'keeper'\nmetrics.rps = {clean = 1, watch = 2}");
  Reconcile();
  CHECK(VerdictOf(pr) == Verdict::kRegression);
  CHECK(hosted.writes == writes);
}

TEST_CASE_FIXTURE(Story, "a requested comment on an old PR is delivered, and kept right") {
  repo.comment_since = now + 10 * kSecondsPerDay;
  const int pr = Judged(700);
  hosted.Fail("create", Fault::kBadGateway, kUntilMended);
  Say(pr, "recheck");
  SUBCASE("with a restart") { Restart(); }
  SUBCASE("without") {}
  Mend();
  CHECK_HOLDS(Comment(pr), kRegression);
  Retract(CommitOf(pr));
  Night(1000);
  CHECK_HOLDS(Comment(pr), kClean);
}

TEST_CASE_FIXTURE(Story, "a failing label withholds no check") {
  repo.label = repo.check = true;
  hosted.Fail("label", Fault::kRefused, kUntilMended);
  CHECK(hosted.checks.contains(PrNumber(Judged())));
}

}  // namespace
}  // namespace nightjar
