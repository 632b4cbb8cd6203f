// Who is alarmed, and what the comment, follow-up, label and check say when an alarm ends.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

constexpr std::string_view kRed = "🔴";

struct Alarms : Story {
  Alarms() { repo.label = repo.check = true; }

  void Share(int pulls) {
    Night(1000);
    for (int i = 0; i < pulls; ++i) Merge();
    Night(700);
  }

  // A PR whose comment was clean, until two reruns gave it a follow-up.
  int Worsened() {
    const int pr = Judged(1000);
    for (const char* run : {"second", "third"}) Upload({{"rps", 700}}, {.id = run});
    Reconcile();
    REQUIRE(FollowUps(pr) == 1);
    REQUIRE(IsRed(pr));
    return pr;
  }

  void QuietNights(int count, double rps) {
    for (int night = 0; night < count; ++night) {
      Push();
      Upload({{"rps", rps}});
    }
    Reconcile();
  }

  std::string Label(int pr) { return hosted.labels[PrNumber(pr)]; }
  const CommitCheck& Check(int pr) const { return hosted.checks.at(PrNumber(pr)); }
  std::vector<std::string> Alerts(int pr) const { return hosted.Bodies(pr, "<!-- nightjar:alert"); }

  // The comment, the label and the check must agree on that.
  bool IsRed(int pr) {
    const bool red = Label(pr) == "perf: regression";
    CHECK((Check(pr).conclusion == CommitCheck::Conclusion::kFailure) == red);
    CHECK((Comment(pr).substr(0, Comment(pr).find("<details>")).find(kRed) != std::string::npos) == red);
    return red;
  }
};

TEST_CASE_FIXTURE(Alarms, "suspects that are too many stay calm, until a probe leaves few enough") {
  Share(8);
  for (int pr = 1; pr <= 8; ++pr) {
    CHECK_FALSE(IsRed(pr));
    CHECK(Label(pr) == "perf: watch");
  }
  Night({{"rps", 1000}}, {.commit = CommitOf(4)});
  Restart();
  for (int pr = 1; pr <= 8; ++pr) {
    CHECK(IsRed(pr) == (pr > 4));
    CHECK(FollowUps(pr) == (pr > 4 ? 1 : 0));
    CHECK_LACKS(Comment(pr), "withdrawn");
  }
}

TEST_CASE_FIXTURE(Alarms, "a calm comment waits until it is final") {
  Night({{"rps", 1000}, {"rps", 500, kMixFault}});
  for (int i = 0; i < 8; ++i) Merge();
  Night(700);
  CHECK(Comment(1).empty());
  Night({{"rps", 500, kMixFault}});
  CHECK_HOLDS(Comment(1), "700");
}

TEST_CASE_FIXTURE(Alarms, "when an alarm ends, all that was red says how") {
  const int pr = Worsened();
  std::string words;
  SUBCASE("a fix, forty nightlies later") {
    QuietNights(40, 700);
    const int fix = Merge();
    SUBCASE("as it comes") {}
    SUBCASE("across a restart") { Stop(); }
    SUBCASE("across a change of settings") {
      Stop();
      config.public_url = "https://nightjar.example.org";
    }
    Night(1000);
    words = "recovered";
    CHECK_HOLDS(Alerts(pr).at(0), fmt::format("#{}", fix));
  }
  SUBCASE("a revert") {
    MergeRevert(pr);
    Night(1000);
    words = "revert";
  }
  SUBCASE("an acknowledgement") {
    Say(pr, "ack the price of checksums");
    words = "the price of checksums";
  }
  SUBCASE("a dismissal") {
    Say(pr, "noise a faulty disk");
    words = "a faulty disk";
  }
  SUBCASE("its author's word") {
    Say(pr, "not-mine it only logs", "contributor");
    CHECK_HOLDS(Alerts(pr).at(0), "cleared");
  }
  CHECK_FALSE(IsRed(pr));
  CHECK(Label(pr) == "perf: resolved");
  CHECK_HOLDS(Comment(pr), words);
  CHECK_LACKS(Comment(pr), "withdrawn");
  REQUIRE(FollowUps(pr) == 1);
  CHECK_HOLDS(Alerts(pr)[0], "This alarm has ended");
  CHECK_HOLDS(Alerts(pr)[0], words);
}

TEST_CASE_FIXTURE(Alarms, "a withdrawn alarm says so, and goes on saying so") {
  const int pr = Worsened();
  SUBCASE("its runs are retracted") {
    for (const char* run : {"second", "third"}) Retract(CommitOf(pr), run);
  }
  SUBCASE("reruns outvote them") {
    for (int run = 0; run < 3; ++run) Night(1000);
  }
  SUBCASE("wider bands make it clean") {
    Stop();
    repo.rules = RulesFrom("extends = 'keeper'\nmetrics.rps = {clean = 40, watch = 50}");
    Reconcile();
    CHECK(Label(pr) == "perf: clean");
  }
  SUBCASE("the rules mute its series") {
    Stop();
    repo.rules = RulesFrom("extends = 'keeper'\n[[series]]\nmetrics = ['rps']\nmute = 'flaky'");
    Reconcile();
  }
  for (int round = 0; round < 2; ++round) {
    CHECK_FALSE(IsRed(pr));
    CHECK_HOLDS(Comment(pr), "withdrawn");
    CHECK_HOLDS(Check(pr).title, "withdrawn");
    CHECK_HOLDS(Alerts(pr).at(0), "This alarm was withdrawn");
    Restart();
    Say(pr, "recheck");
  }
}

TEST_CASE_FIXTURE(Alarms,
                  "an alarm that returns after a day is news again, and the earlier follow-up keeps its ending") {
  const int pr = Worsened();
  Say(pr, "ack intended");
  Wait(kSecondsPerDay);
  Say(pr, "reopen");
  Restart();
  CHECK(IsRed(pr));
  REQUIRE(FollowUps(pr) == 2);
  CHECK_HOLDS(Alerts(pr)[1], kRed);
  MergeRevert(pr);
  Night(1000);
  CHECK_HOLDS(Alerts(pr)[0], "intended");
  CHECK_HOLDS(Alerts(pr)[1], "recovered");
}

TEST_CASE_FIXTURE(Alarms, "a command that is given and undone over and over notifies the other suspects once") {
  Share(6);
  for (int round = 0; round < 3; ++round) {
    Say(1, "not-mine it only logs", "contributor");
    CHECK(IsRed(2));
    REQUIRE(FollowUps(2) == 1);
    CHECK_HOLDS(Alerts(2)[0], kRed);
    Say(1, "undo not-mine", "contributor");
    CHECK_FALSE(IsRed(2));
    CHECK_HOLDS(Alerts(2)[0], "This alarm has ended");
  }
}

TEST_CASE_FIXTURE(Alarms, "a failure's follow-up says that it is over, and is edited back if it returns") {
  const int pr = Judged(1000);
  Night({{kCommitsFailed, 1}}, {.id = "second"});
  for (const double failed : {0, 1, 0}) {
    Push();
    Night({{"rps", 1000}, {kCommitsFailed, failed}});
    REQUIRE(FollowUps(pr) == 1);
    CHECK_HOLDS(Alerts(pr)[0], failed > 0 ? "needs a look" : "This failure is over");
    Wait(2 * kSecondsPerDay);
  }
}

TEST_CASE("whichever call fails as an alarm ends and returns, each post ends up right, and made once") {
  Time pause = 0;
  SUBCASE("within a day") {}
  SUBCASE("after a day") { pause = kSecondsPerDay; }
  for (const char* call : {"list", "create", "edit", "label", "check"}) {
    for (const auto fault : {Hosted::Fault::kUnreachable, Hosted::Fault::kReplyLost}) {
      INFO(std::string(call), ", fault ", static_cast<int>(fault));
      Alarms story;
      const int pr = story.Worsened();
      for (const bool retracted : {true, false}) {
        story.hosted.Fail(call, fault, kUntilMended);
        story.Retract(story.CommitOf(pr), "", retracted);
        story.Restart();
        story.Mend();
        CHECK_HOLDS(story.Alerts(pr).at(0), retracted || pause > 0 ? "withdrawn" : kRed);
        story.Wait(pause);
      }
      CHECK(story.IsRed(pr));
      CHECK(story.FollowUps(pr) == (pause > 0 ? 2 : 1));
    }
  }
}

TEST_CASE_FIXTURE(Alarms, "nothing is edited while no conclusion changes") {
  Share(8);
  const int edits = hosted.calls["edit"];
  QuietNights(12, 700);
  CHECK(hosted.calls["edit"] == edits);
  Say(3, "not-mine it only logs");
  CHECK(hosted.calls["edit"] == edits + 1);
}

TEST_CASE("a regression that alarms nobody reaches someone by one way only") {
  Story story;
  story.repo.comment_on = Verdict::kRegression;
  bool by_comment = true;
  SUBCASE("comment_on would suppress it") {}
  SUBCASE("comment_paths would suppress it") {
    story.repo.rules = RulesFrom("extends = 'keeper'\ncomment_paths = ['src/keeper/']");
  }
  SUBCASE("there are summaries") {
    story.repo.summary_issue = kSummaryIssue;
    by_comment = false;
  }
  SUBCASE("there are issues") {
    story.repo.regression_issues = true;
    by_comment = false;
  }
  story.Night(1000);
  for (int pr = 1; pr <= 12; ++pr) {
    story.Write("README.md", std::to_string(pr));
    story.Merge();
  }
  story.Night(700);
  // The window's newest PR is another after this.
  story.Night({{"rps", 700}}, {.commit = story.CommitOf(8)});
  story.Restart();
  for (int pr = 1; pr <= 12; ++pr) CHECK(story.Comment(pr).empty() == !(by_comment && pr == 12));
}

TEST_CASE_FIXTURE(Story, "direct pushes are bisected too, until the regression ends") {
  repo.bisect = {.workflow = "bench.yml", .runs_per_day = 2};  // Too few for a rerun beside the search.
  Night(1000);
  std::vector<std::string> commits(8);
  for (std::string& commit : commits) commit = Push();
  Night(700);
  REQUIRE(hosted.dispatches.size() == 1);
  CHECK(hosted.dispatches[0].inputs.at("commit") == commits[3]);
  Night({{"rps", 1000}}, {.commit = commits[3]});
  REQUIRE(hosted.dispatches.size() == 2);
  CHECK(hosted.dispatches[1].inputs.at("commit") == commits[5]);
  Night({{"rps", 1000}}, {.commit = commits[5]});
  Push();
  Night(1000);
  Wait(kSecondsPerDay + kHour);
  CHECK(hosted.dispatches.size() == 2);
}

}  // namespace
}  // namespace nightjar
