// What a PR is told before its merge.

#include "bot/story.h"

namespace nightjar {
namespace {

// An open PR, number 1, whose pool runs at 1,000 requests a second.
struct OpenPull : Story {
  OpenPull() {
    repo.open_prs = repo.check = repo.label = true;
    repo.bisect = {"bench.yml", "", 2};
    Night(1000);
    for (const int other : {901, 902}) Upload({{"rps", 1000}}, {.commit = World::HeadOf(other), .pr = PrNumber(other)});
    Open();
  }

  void Measure(double rps) { Night({{"rps", rps}}, {.commit = head, .pr = PrNumber(1)}); }
  void PushAgain() {
    head = World::Id(head);
    Open(head);
    Reconcile();
  }
  const CommitCheck& Check() const { return hosted.checks.at(PrNumber(1)); }

  std::string head = World::HeadOf(1);
};

using CheckEnd = CommitCheck::Conclusion;

TEST_CASE_FIXTURE(OpenPull, "a clean first result gets a check on the head, and no comment until the nightly") {
  Reconcile();
  CHECK(hosted.checks.empty());
  Measure(1000);
  CHECK(Comment(1).empty());
  CHECK(Check().commit == head);
  CHECK(Check().conclusion == CheckEnd::kSuccess);
  CHECK(hosted.labels.empty());
  Merge();
  Reconcile();
  CHECK(Check().commit == head);
  Night(1000);
  CHECK_HOLDS(Comment(1), kClean);
  CHECK(Check().commit == CommitOf(1));
}

TEST_CASE_FIXTURE(OpenPull, "one comment goes from an alarm through a stale push and a fix to the nightlies' verdict") {
  Measure(600);
  CHECK_HOLDS(Comment(1), "🔴 Performance regression in this PR's branch run");
  CHECK_HOLDS(Comment(1), "against that week's other PRs");
  CHECK_HOLDS(Comment(1), "Fix it before the merge");
  CHECK(Check().conclusion == CheckEnd::kFailure);
  const int writes = hosted.writes;
  Restart();
  CHECK(hosted.writes == writes);

  PushAgain();
  CHECK_HOLDS(Comment(1), "Stale: the latest push has not been measured");
  CHECK(Check().commit != head);
  Measure(610);
  CHECK_HOLDS(Comment(1), "-39.0");
  CHECK(Check().commit == head);
  PushAgain();
  Measure(1000);
  CHECK_HOLDS(Comment(1), "No performance regression in this PR's branch run");
  CHECK(Check().conclusion == CheckEnd::kSuccess);
  CHECK(FollowUps(1) == 0);

  Merge();
  Night(1000);
  CHECK_HOLDS(Comment(1), "**No performance regression** in 1 series");
  CHECK(Comment(1).find("withdrawn") == std::string::npos);
}

TEST_CASE_FIXTURE(OpenPull, "a push that makes a commented PR an alarm notifies once, and its fix says so") {
  Measure(900);
  CHECK_HOLDS(Comment(1), "Watch");
  for (const double rps : {600, 590, 1000}) {
    PushAgain();
    Measure(rps);
    CHECK(FollowUps(1) == 1);
  }
  CHECK(hosted.Bodies(1, "This alarm has ended").size() == 1);
}

TEST_CASE_FIXTURE(OpenPull, "a PR that is closed unmerged gets nothing more") {
  Measure(600);
  Open(head, true);
  const int writes = hosted.writes;
  Measure(1000);
  Restart();
  CHECK(hosted.writes == writes);
  CHECK_THROWS_AS(VerdictOf(1), NotFoundError);
}

TEST_CASE_FIXTURE(OpenPull, "without the setting, an open PR is neither told nor known") {
  repo.open_prs = false;
  Restart();
  Measure(600);
  CHECK(hosted.writes == 0);
  CHECK_THROWS_AS(VerdictOf(1), NotFoundError);
}

TEST_CASE_FIXTURE(OpenPull, "a cost that was accepted before the merge stays accepted, at about that size") {
  Measure(700);
  Say(1, "not-mine it is the runner");
  CHECK(hosted.Bodies(1, "is not merged").size() == 1);
  Say(1, "ack the price of checksums");
  CHECK_HOLDS(Comment(1), "accepted");
  CHECK(Check().conclusion == CheckEnd::kWarning);
  SUBCASE("a push makes it much worse") {
    PushAgain();
    Measure(400);
    CHECK(Check().conclusion == CheckEnd::kFailure);
  }
  SUBCASE("the nightlies show the same") {
    Merge();
    Night(680);
    CHECK_HOLDS(Comment(1), "Performance regression, accepted");
    CHECK(FollowUps(1) == 0);
  }
  SUBCASE("they show much more") {
    Merge();
    Night(400);
    CHECK(Check().conclusion == CheckEnd::kFailure);
    CHECK(FollowUps(1) == 1);
  }
}

TEST_CASE_FIXTURE(OpenPull, "run has the head measured once for each command, within the budget") {
  Say(1, "run", "contributor");
  Say(1, "run no-such-benchmark");
  CHECK(hosted.dispatches.empty());
  CHECK(hosted.Bodies(1, "no series matches").size() == 1);

  hosted.Fail("create", Fault::kUnreachable);
  Say(1, "run prod-*");
  Mend();
  REQUIRE(hosted.dispatches.size() == 1);
  CHECK(hosted.dispatches[0].ref == "master");
  CHECK(hosted.dispatches[0].inputs ==
        std::map<std::string, std::string>{
            {"commit", head}, {"scenarios", std::string(kMix)}, {"branch", "master"}, {"pr", "1"}});
  CHECK(hosted.Bodies(1, "Started a run").size() == 1);
  // Whoever asked wants the answer, even a clean one.
  Measure(1000);
  CHECK_HOLDS(Comment(1), kClean);

  Say(1, "run");
  CHECK(hosted.dispatches.at(1).inputs.at("scenarios").empty());
  Say(1, "run");
  CHECK(hosted.dispatches.size() == 2);
  CHECK(hosted.Bodies(1, "are spent").size() == 1);
  Merge();
  Say(1, "run");
  CHECK(hosted.Bodies(1, "the head of an open PR").size() == 1);
}

TEST_CASE_FIXTURE(OpenPull, "a run that the forge refuses is answered, and spends nothing") {
  hosted.Fail("dispatch", Fault::kRefused, kUntilMended);
  Say(1, "run");
  Wait(kHour);
  Wait(kHour);
  CHECK(hosted.Bodies(1, "refused to start the workflow").size() == 1);
  CHECK(Watched().Health().waiting == 0);
}

}  // namespace
}  // namespace nightjar
