// The one issue of each regression and each failure.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

constexpr int kFirst = Hosted::kFirstIssue;

struct Issues : Story {
  Issues() { repo.regression_issues = true; }

  ForgeIssue& Only() {
    REQUIRE(hosted.issues.size() == 1);
    return hosted.issues.begin()->second;
  }
  void SayOnIssue(const std::string& line) {
    store.AddCommand(Watched().id, {++hosted.last_id, PrNumber(kFirst), "maintainer", line, true});
    Reconcile();
  }
  std::string Count(double failed) {
    Push();
    return Night({{"rps", 1000}, {kCommitsFailed, failed}});
  }
};

TEST_CASE_FIXTURE(Story, "there is no issue unless the repository asks for them") {
  Judged();
  Night({{kCommitsFailed, 1}});
  CHECK(hosted.issues.empty());
}

TEST_CASE_FIXTURE(Issues, "an issue is opened once its nightly has settled, and before the comments that link to it") {
  config.settle_seconds = kHour;
  Night({{"rps", 1000}, {"rps", 9000, kReads}});
  const std::array prs = {Merge(), Merge()};
  Night(700);
  CHECK(hosted.writes == 0);
  Wait(kHour);
  Restart();
  CHECK(Only().open);
  CHECK(Only().title == "Performance regression in `prod-mix-no-fault[default] rps` on `master`, 2026-05-04");
  for (const int pr : prs) {
    CHECK_HOLDS(Only().body, fmt::format("redirect.github.com/acme/keeper/pull/{}", pr));
    CHECK_HOLDS(Comment(pr), fmt::format("/issues/{}", kFirst));
  }
  CHECK(hosted.writes == 3);
}

TEST_CASE_FIXTURE(Issues, "an issue is closed when its regression ends, and says how") {
  const int pr = Judged();
  std::string words;
  SUBCASE("a fix") {
    words = fmt::format("Recovered after [#{}]", Merge());
    Night(1000);
  }
  SUBCASE("a revert") {
    words = fmt::format("Recovered with the revert [#{}]", MergeRevert(pr));
    Reconcile();
    CHECK(Only().open);
    CHECK_HOLDS(Only().body, "has been reverted");
    Merge();
    Night(1000);
  }
  SUBCASE("an acknowledgement") { SayOnIssue("ack " + (words = "the price of checksums")); }
  SUBCASE("a dismissal") { SayOnIssue("noise " + (words = "a faulty disk")); }
  SUBCASE("a retraction") {
    Retract(CommitOf(pr));
    words = "Withdrawn";
  }
  SUBCASE("a force-push while the service is down") {
    Stop();
    Reset(Git("rev-parse master~1"));
    Reconcile();
    words = "Withdrawn";
  }
  CHECK_FALSE(Only().open);
  CHECK_HOLDS(Only().body, words);
  const int writes = hosted.writes;
  Restart();
  CHECK(hosted.writes == writes);
}

TEST_CASE_FIXTURE(Issues, "it is reopened when the regression is open again, but a reland gets an issue of its own") {
  const int pr = Judged();
  const std::string body = Only().body;
  SayOnIssue("ack intended");
  SayOnIssue("undo ack");
  CHECK(Only().open);
  Retract(CommitOf(pr));
  Retract(CommitOf(pr), "", false);
  CHECK(Only().open);
  CHECK(Only().body == body);
  MergeRevert(pr);
  Night(1000);
  Merge();
  Night(700);
  REQUIRE(hosted.issues.size() == 2);
  CHECK_FALSE(hosted.issues.at(kFirst).open);
  CHECK(hosted.issues.at(kFirst + 1).open);
}

TEST_CASE_FIXTURE(Issues, "it outlasts a search, and is not edited by nights that change nothing") {
  Night(1000);
  for (int i = 0; i < 4; ++i) Merge();
  Night(700);
  CHECK_HOLDS(Only().body, "4 suspects");
  Night({{"rps", 700}}, {.commit = CommitOf(2)});
  CHECK_HOLDS(Only().body, "2 suspects");
  const int edits = hosted.calls["edit issue"];
  for (int night = 0; night < 5; ++night) {
    Push();
    Night(700 + night);
  }
  CHECK(hosted.calls["edit issue"] == edits);
}

TEST_CASE_FIXTURE(Issues, "a direct push and a change of the environment get their issues") {
  Night(1000);
  std::string words;
  SUBCASE("a direct push") { words = Push(); }
  SUBCASE("only the documentation changed") {
    Write("README.md", "text");
    Merge();
    words = "No change to the code is left";
  }
  Night(700);
  CHECK_HOLDS(Only().body, words);
}

TEST_CASE_FIXTURE(Issues, "of two issues that turn out to be one regression, the later is closed") {
  // The two kinds' windows do not overlap, until a run of the fault kind is retracted.
  Night({{"rps", 1000}, {"rps", 500, kMixFault}});
  Merge();
  Upload({{"rps", 500, kMixFault}}, {.id = "lucky"});
  Night(700);
  Merge();
  Night({{"rps", 300, kMixFault}});
  REQUIRE(hosted.issues.size() == 2);
  Retract(CommitOf(1), "lucky");
  Restart();
  REQUIRE(hosted.issues.size() == 2);
  CHECK(hosted.issues.at(kFirst).open);
  CHECK_HOLDS(hosted.issues.at(kFirst).body, kMixFault);
  CHECK_FALSE(hosted.issues.at(kFirst + 1).open);
  CHECK_HOLDS(hosted.issues.at(kFirst + 1).body, fmt::format("Followed in [#{}]", kFirst));
}

TEST_CASE_FIXTURE(Issues, "an issue stays with its regression when the nightlies around it change") {
  Night(1000);
  const std::array prs = {Merge(), Merge()};
  Night(700);
  Push();
  Night(700);
  SUBCASE("a nightly of the other kind comes late") { Night({{"rps", 500, kMixFault}}, {.commit = CommitOf(prs[0])}); }
  SUBCASE("the nightly that first showed it is retracted") { Retract(CommitOf(prs[1])); }
  Restart();
  CHECK(Only().open);
  CHECK(hosted.calls["set state"] == 0);
  CHECK_HOLDS(Comment(prs[0]), fmt::format("/issues/{}", kFirst));
  SayOnIssue("ack intended");
  CHECK_FALSE(Only().open);
}

TEST_CASE_FIXTURE(Issues, "a regression on commits that two branches share has one issue") {
  repo.branches.emplace_back("25.3");
  Reset(Tip(), "25.3");
  Judged();
  Reset(Tip(), "25.3");
  Restart();
  SUBCASE("the release branch inherits the nightly") {}
  SUBCASE("it measures the commit too") { Night({{"rps", 700}}, {.branch = "25.3"}); }
  CHECK(Only().open);
  CHECK_HOLDS(Only().title, "master");
}

TEST_CASE_FIXTURE(Issues, "a person who closes, reopens or transfers an issue is not overruled") {
  Night(1000);
  const std::array prs = {Merge(), Merge()};
  Night(700);
  SUBCASE("closed while the regression is open") {
    Only().open = false;
    Say(prs[0], "not-mine it only logs");
    Restart();
    CHECK_HOLDS(Only().body, "it only logs");
    CHECK_FALSE(Only().open);
  }
  SUBCASE("reopened after it has ended") {
    SayOnIssue("ack intended");
    Only().open = true;
    Merge();
    Night(1000);
    Restart();
    CHECK_HOLDS(Only().body, "Recovered");
    CHECK(Only().open);
  }
  SUBCASE("transferred") {
    Only().transferred = true;
    const std::string body = Only().body;
    Say(prs[0], "ack intended");
    CHECK(Only().body == body);
    CHECK(Only().open);
  }
}

TEST_CASE_FIXTURE(Issues, "a deleted issue returns with the next change, unless that is the end") {
  Night(1000);
  const std::array prs = {Merge(), Merge()};
  Night(700);
  hosted.issues.clear();
  Restart();
  CHECK(hosted.issues.empty());
  Say(prs[0], "not-mine it only logs");
  CHECK_HOLDS(Comment(prs[1]), fmt::format("/issues/{}", Only().number));
  hosted.issues.clear();
  MergeRevert(prs[1]);
  Night(1000);
  Restart();
  CHECK(hosted.issues.empty());
}

TEST_CASE("whichever call fails, in whichever way, the issue is opened once, closed and reopened") {
  for (const char* call : {"list issues", "create issue", "find issue", "edit issue", "set state"}) {
    for (const auto fault : {Hosted::Fault::kUnreachable, Hosted::Fault::kBadGateway, Hosted::Fault::kReplyLost}) {
      INFO(std::string(call), ", fault ", static_cast<int>(fault));
      Issues story;
      const auto despite_fault = [&](const auto& step) {
        story.hosted.Fail(call, fault, kUntilMended);
        step();
        story.Restart();
        story.Mend();
      };
      despite_fault([&] { story.Judged(); });
      CHECK_HOLDS(story.Comment(1), fmt::format("/issues/{}", story.Only().number));
      for (const bool retracted : {true, false}) {
        despite_fault([&] { story.Retract(story.CommitOf(1), "", retracted); });
        CHECK(story.Only().open == !retracted);
        CHECK_HOLDS(story.Only().body, retracted ? "Withdrawn" : "-30.0");
      }
      CHECK(story.Watched().Health().errors.empty());
    }
  }
}

TEST_CASE_FIXTURE(Issues, "a request that takes effect late makes a duplicate, which is closed") {
  Night(1000);
  Merge();
  hosted.Fail("create issue", Fault::kBadGateway);
  Night(700);
  Wait(10);
  ForgeIssue late = Only();
  late.number = hosted.next_issue++;
  hosted.issues[late.number] = late;
  Wait(kHour);
  CHECK(hosted.issues.at(kFirst).open);
  CHECK_FALSE(hosted.issues.at(late.number).open);
  CHECK_HOLDS(hosted.issues.at(late.number).body, fmt::format("Followed in [#{}]", kFirst));
}

TEST_CASE_FIXTURE(Issues, "an issue that is refused is a standing error, and holds no comment up") {
  hosted.Fail("create issue", Fault::kRefused, kUntilMended);
  const int pr = Judged();
  CHECK_HOLDS(Comment(pr), kRegression);
  for (int round = 0; round < 3; ++round) Wait(kHour);
  CHECK_HOLDS(Watched().Health().errors.at("publish"), "gave up on regression-issue");
  hosted.faults.clear();
  Restart();
  CHECK_HOLDS(Comment(pr), fmt::format("/issues/{}", Only().number));
}

TEST_CASE_FIXTURE(Issues, "turning issues on, or changing the rules, sends nobody old news") {
  SUBCASE("turned on, for the first time or again") {
    SUBCASE("again") { Reconcile(); }
    SUBCASE("for the first time") {}
    Stop();
    repo.regression_issues = false;
    Judged();
    Night({{kCommitsFailed, 1}});
    Stop();
    repo.regression_issues = true;
  }
  SUBCASE("tighter bands") {
    Judged(900);
    Wait(2 * kSecondsPerDay);
    Stop();
    repo.rules = RulesFrom("extends = 'keeper'\nmetrics.rps = {clean = 1, watch = 2}");
  }
  const int writes = hosted.writes;
  Restart();
  Restart();
  CHECK(VerdictOf(1) >= Verdict::kRegression);
  CHECK(hosted.writes == writes);
  Merge();
  Night(300);
  CHECK_HOLDS(Only().body, "300");
}

TEST_CASE_FIXTURE(Issues, "a failure's issue is opened at once, and follows it through a relapse") {
  config.settle_seconds = kHour;
  Count(0);
  const int pr = Merge();
  Night({{kCommitsFailed, 3}});
  CHECK_HOLDS(Only().title, kCommitsFailed);
  CHECK_HOLDS(Only().body, fmt::format("pull/{}", pr));
  Count(5);
  CHECK(hosted.calls["edit issue"] == 0);
  for (const double failed : {0, 1, 0}) {
    Count(failed);
    CHECK(Only().open == (failed > 0));
  }
  CHECK_HOLDS(Only().body, "failed again");
  for (int night = 0; night < kRelapseNightlies; ++night) Count(0);
  Count(1);
  CHECK(hosted.issues.size() == 2);
  CHECK_FALSE(hosted.issues.at(kFirst).open);
}

TEST_CASE_FIXTURE(Issues, "when a failure is over, its issue and its comments say how, and ask for no fix") {
  Count(0);
  const int pr = Merge();
  Night({{"rps", 1000}, {kCommitsFailed, 3}});
  for (int night = 0; night < 20; ++night) Count(3);
  CHECK_HOLDS(Comment(pr), "then fix or revert");
  std::string words;
  SUBCASE("a revert") { words = fmt::format("after the revert [#{}]", MergeRevert(pr)); }
  SUBCASE("a fix") { words = fmt::format("after [#{}]", Merge()); }
  SUBCASE("a fix, across a change of settings") {
    words = fmt::format("after [#{}]", Merge());
    Stop();
    config.public_url = "https://nightjar.example.org";
  }
  const std::string zero = Count(0);
  CHECK_FALSE(Only().open);
  CHECK_HOLDS(Only().body, words);
  for (const std::string& part : {words, zero, fmt::format("/issues/{}", kFirst)}) CHECK_HOLDS(Comment(pr), part);
  CHECK_HOLDS(Comment(pr), "The counters are zero again");
  CHECK_LACKS(Comment(pr), "fix or revert");
  CHECK(VerdictOf(pr) == Verdict::kFailure);
  const int writes = hosted.writes;
  Restart();
  CHECK(hosted.writes == writes);
  Count(1);
  CHECK_HOLDS(Comment(pr), "then fix or revert");
  CHECK(FollowUps(pr) == 0);
}

TEST_CASE_FIXTURE(Issues, "a comment links to a failure's issue that was held up") {
  Count(0);
  const int pr = Merge();
  hosted.Fail("create issue", Fault::kUnreachable, kUntilMended);
  Night({{kCommitsFailed, 3}});
  CHECK_HOLDS(Comment(pr), kFailure);
  Mend();
  CHECK_HOLDS(Comment(pr), fmt::format("/issues/{}", Only().number));
}

TEST_CASE_FIXTURE(Issues, "a failure from before issues were turned on gets one when it returns") {
  repo.regression_issues = false;
  Count(0);
  Count(3);
  repo.regression_issues = true;
  Restart();
  Count(3);
  Count(0);
  CHECK(hosted.issues.empty());
  Count(9);
  CHECK(Only().open);
}

TEST_CASE_FIXTURE(Issues, "what was uploaded while a branch was not tracked is no news") {
  Reset(Tip(), "25.3");
  SUBCASE("it never was") {}
  SUBCASE("it once was") {
    repo.branches.emplace_back("25.3");
    Reconcile();
    Stop();
    repo.branches.pop_back();
  }
  const auto release_night = [&](double rps, double failed) {
    Push("Backport", "25.3");
    Night({{"rps", rps}, {kCommitsFailed, failed}}, {.branch = "25.3"});
  };
  release_night(1000, 0);
  release_night(600, 1);
  Stop();
  repo.branches.emplace_back("25.3");
  Reconcile();
  CHECK(hosted.issues.empty());
  release_night(300, 1);
  CHECK_HOLDS(Only().body, "300");
}

TEST_CASE_FIXTURE(Issues, "a failure's issue outlasts a move of its start, and is withdrawn with its last run") {
  Count(0);
  const std::string skipped = Push();
  const std::array failing = {Count(1), Count(1)};
  Night({{kCommitsFailed, 1}}, {.commit = skipped});
  CHECK_HOLDS(Only().body, skipped);
  for (const std::string& commit : {skipped, failing[0]}) {
    Retract(commit);
    Restart();
    CHECK(Only().open);
  }
  Retract(failing[1]);
  CHECK_FALSE(Only().open);
  CHECK_HOLDS(Only().body, "Withdrawn");
}

}  // namespace
}  // namespace nightjar
