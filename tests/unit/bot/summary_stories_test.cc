// What the tracking issue and Slack hear of each nightly.

#include <doctest/doctest.h>

#include "bot/story.h"

namespace nightjar {
namespace {

struct Summaries : Story {
  Summaries() {
    repo.summary_issue = kSummaryIssue;
    repo.slack_webhook = "https://hooks.slack.example/hook";
  }

  std::vector<std::string> Of(const std::string& commit = "") const {
    return hosted.Bodies(kSummaryIssue, "<!-- nightjar:summary " + commit);
  }

  // In the issue. Slack must have had as many.
  size_t SilenceNotices() const {
    const size_t count = hosted.Bodies(kSummaryIssue, "stopped arriving").size();
    const auto is_notice = [](const std::string& text) { return text.find("stopped arriving") != std::string::npos; };
    CHECK(std::ranges::count_if(hosted.slack, is_notice) == count);
    return count;
  }
};

TEST_CASE_FIXTURE(Summaries, "a late shard edits the summary, and only a failure reaches Slack again") {
  Night(1000);
  Night({{"read_p99_ms", 10}});
  CHECK(hosted.slack.size() == 1);
  Night({{kCommitsFailed, 1}});
  REQUIRE(Of().size() == 1);
  CHECK_HOLDS(Of()[0], kCommitsFailed);
  REQUIRE(hosted.slack.size() == 2);
  CHECK_HOLDS(hosted.slack[1], kCommitsFailed);
}

TEST_CASE_FIXTURE(Summaries, "a lost reply does not repeat a summary") {
  hosted.Fail("create", Fault::kReplyLost);
  hosted.Fail("slack", Fault::kReplyLost);
  Night(1000);
  Mend();
  CHECK(Of().size() == 1);
  CHECK(hosted.slack.size() == 1);
}

TEST_CASE_FIXTURE(Summaries, "Slack does not wait for a failing issue") {
  hosted.Fail("list", Fault::kBadGateway, kUntilMended);
  Night(1000);
  CHECK(hosted.slack.size() == 1);
  Mend();
  CHECK(Of().size() == 1);
  CHECK(hosted.slack.size() == 1);
}

TEST_CASE_FIXTURE(Summaries, "an audience that is added later hears of no old nightlies") {
  const RepoConfig with_audience = repo;
  repo.summary_issue.reset();
  repo.slack_webhook.clear();
  Judged();
  Stop();
  repo = with_audience;
  Wait(2 * kSecondsPerDay);
  Merge();
  const std::string commit = Night(700);
  CHECK(Of().size() == 1);
  CHECK(Of(commit).size() == 1);
  CHECK(hosted.slack.size() == 1);
}

TEST_CASE_FIXTURE(Summaries, "silence is reported once for each time that nightlies stop") {
  Night(1000);
  Wait(repo.silence_seconds - 10);
  CHECK(SilenceNotices() == 0);
  Wait(10);
  Restart();
  Wait(10 * kSecondsPerDay);
  CHECK(SilenceNotices() == 1);
  SUBCASE("they resume on a new commit") { Merge(); }
  SUBCASE("they resume on the same commit") {}
  Night(1000);
  CHECK(SilenceNotices() == 1);
  Wait(repo.silence_seconds);
  Restart();
  Wait(kHour);
  CHECK(SilenceNotices() == 2);
}

TEST_CASE_FIXTURE(Summaries, "after downtime, missed nightlies have an hour to be sent again") {
  Night(1000);
  Stop();
  Wait(repo.silence_seconds + kHour);
  Wait(kHour - 60);
  CHECK(SilenceNotices() == 0);
  size_t notices = 1;
  SUBCASE("they are") {
    Merge();
    Night(1000);
    notices = 0;
  }
  SUBCASE("they have really stopped") {}
  Wait(60);
  CHECK(SilenceNotices() == notices);
}

TEST_CASE_FIXTURE(Summaries, "a retracted nightly has still arrived") {
  repo.branches.emplace_back("release");
  Reset(Tip(), "release");
  Night(1000);
  Wait(repo.silence_seconds - kHour);
  Run run{.commit = Push()};
  size_t notices = 1;
  SUBCASE("a nightly") { notices = 0; }
  SUBCASE("but not a PR's run") { run.branch = "feature"; }
  SUBCASE("nor another branch's nightly") { run.branch = "release"; }
  Retract(Upload({{"rps", 1000}}, run));
  Wait(2 * kHour);
  CHECK(SilenceNotices() == notices);
  Wait(repo.silence_seconds);
  CHECK(SilenceNotices() == 1);
}

TEST_CASE_FIXTURE(Summaries, "branches that share a commit keep their own summaries") {
  repo.branches.emplace_back("release");
  Reset(Tip(), "release");
  Night({{"rps", 1000}, {kCommitsFailed, 3}});
  const std::string commit = Night({{"rps", 1000}}, {.branch = "release"});
  REQUIRE(Of(commit).size() == 2);
  CHECK_HOLDS(Of(commit)[0], kCommitsFailed);
  CHECK_LACKS(Of(commit)[1], kCommitsFailed);
}

TEST_CASE_FIXTURE(Summaries, "a retracted nightly says so until it is restored") {
  const std::string commit = Night({{"rps", 1000}, {kCommitsFailed, 3}});
  const std::vector<std::string> original = Of();
  Retract(commit);
  CHECK_HOLDS(Joined(Of()), "was retracted");
  CHECK_LACKS(Joined(Of()), kCommitsFailed);
  Retract(commit, "", false);
  CHECK(Of() == original);
}

TEST_CASE_FIXTURE(Summaries,
                  "a commit that is measured after a later one is news only for another kind, or a failure") {
  const std::string earlier = Push();
  Push();
  Night(1000);
  Measurements late = {{"rps", 1000}};
  size_t expected = 1;
  SUBCASE("another kind") { late = {{"rps", 500, kMixFault}}; }
  SUBCASE("a failure") { late.push_back({kCommitsFailed, 5}); }
  SUBCASE("neither") { expected = 0; }
  Night(late, {.commit = earlier});
  CHECK(Of(earlier).size() == expected);
}

TEST_CASE_FIXTURE(Summaries, "a failing night's summary names the PRs from before the other kind's nightly") {
  Night({{"rps", 1000}, {kCommitsFailed, 0}});
  Merge();
  Night({{"rps", 400, kMixFault}});
  Merge();
  const std::string summary = Of(Night({{kCommitsFailed, 2}})).at(0);
  for (const std::string& text : {summary, hosted.slack.back()}) {
    CHECK_HOLDS(text, "#1");
    CHECK_HOLDS(text, "#2");
  }
}

TEST_CASE_FIXTURE(Summaries, "a failing night's summary gains a sharer that is heard of late") {
  Night({{"rps", 1000}, {kCommitsFailed, 0}});
  const std::string merged = Push();
  Night({{"rps", 400, kMixFault}});
  Merge();
  const std::string failed = Night({{kCommitsFailed, 2}});
  CHECK_LACKS(Of(failed).at(0), "#77");
  store.AddPulls(Watched().id, {{{PrNumber(77), "A change", now, merged, "master", "", World::HeadOf(77), 1}, now}});
  Reconcile();
  CHECK_HOLDS(Of(failed).at(0), "#77");
}

}  // namespace
}  // namespace nightjar
