// What other PRs' runs and a restart may cost: few edits, and no work on posts that have not changed.

#include <doctest/doctest.h>

#include <random>

#include "base/stages.h"
#include "bot/story.h"

namespace nightjar {
namespace {

constexpr std::string_view kWatch = "Watch";

int64_t CallsOf(Stage stage) {
  for (const StageTotal& total : StageTotals()) {
    if (total.stage == stage) return total.calls;
  }
  return 0;
}

struct PooledStory : Story {
  void BranchRun(int pr, const Measurements& values) {
    Upload(values, {.commit = World::HeadOf(pr), .pr = PrNumber(pr)});
  }

  // Of PRs that are never merged.
  void AddToPool(const Measurements& values, int count) {
    for (int run = 0; run < count; ++run) BranchRun(++last_open_pr, values);
    Reconcile();
  }

  // Moves the median to `rps` from the other side, if the pool holds two levels and has an odd size.
  void TipPoolTo(double rps) { AddToPool({{"rps", rps}}, 2); }

  // Its run is clean against a median of 999, which the pool has, and a watch against 1,001.
  int MergeAtTheEdge() {
    Night(1000);
    const int pr = Merge();
    BranchRun(pr, {{"rps", 950}});
    AddToPool({{"rps", 1001}}, 1);
    TipPoolTo(999);
    Night(1000);
    return pr;
  }

  int last_open_pr = 5000;
};

TEST_CASE_FIXTURE(PooledStory, "a week of 30 PRs a day, with a run each, makes under one edit for each comment") {
  constexpr int kDays = 7, kPullsADay = 30;
  double noise = 0;
  int most_edits = 0;
  SUBCASE("steady runs") { noise = 5; }
  SUBCASE("runs so noisy that many rows lie at the edge of their band") {
    noise = 35;
    most_edits = kDays * kPullsADay - 1;
  }
  std::mt19937 random(1);
  const auto suite = [&](double deviation) {
    Measurements values;
    for (const std::string_view backend : {"a", "b", "c", "d", "e", "f"}) {
      values.push_back({"rps", 1000 + deviation * std::normal_distribution()(random), kMix, backend});
    }
    return values;
  };
  Night(suite(0));
  for (int day = 0; day < kDays; ++day) {
    for (int turn = 0; turn < kPullsADay; ++turn) {
      BranchRun(Merge(), suite(noise));
      Reconcile();
    }
    Night(suite(5));
    Wait(22 * kHour);
  }
  CHECK(hosted.comments.size() == kDays * kPullsADay);
  CHECK(hosted.calls["edit"] <= most_edits);
  CHECK((hosted.calls["edit"] > 0) == (most_edits > 0));
}

TEST_CASE_FIXTURE(PooledStory, "a verdict that hovers comes to rest on its worse side, for a week at most") {
  repo.label = repo.check = true;
  const int pr = MergeAtTheEdge();
  TipPoolTo(1001);
  CHECK_HOLDS(Comment(pr), kWatch);
  TipPoolTo(999);
  CHECK_HOLDS(Comment(pr), kClean);
  TipPoolTo(1001);
  CHECK_HOLDS(Comment(pr), kWatch);

  const int writes = hosted.writes;
  const int64_t renders = CallsOf(Stage::kRender);
  for (const double rps : {999, 1001, 999}) TipPoolTo(rps);
  Restart();
  CHECK(VerdictOf(pr) == Verdict::kClean);
  CHECK(hosted.writes == writes);
  CHECK(CallsOf(Stage::kRender) == renders);
  CHECK(Watched().Health().waiting == 0);

  SUBCASE("the week passes") { Wait(7 * kSecondsPerDay); }
  SUBCASE("someone asks") { Say(pr, "recheck"); }
  SUBCASE("the settings change") {
    config.public_url = "https://nightjar.example";
    Restart();
  }
  SUBCASE("the PR is run again") {
    BranchRun(pr, {{"rps", 990}});
    Reconcile();
  }
  CHECK_HOLDS(Comment(pr), kClean);
  CHECK(hosted.labels.at(PrNumber(pr)) == "perf: clean");
  CHECK(hosted.checks.at(PrNumber(pr)).conclusion == CommitCheck::Conclusion::kSuccess);
}

TEST_CASE_FIXTURE(PooledStory, "a comment follows its branch run's regression from one series to another") {
  const Measurements usual = {{"rps", 1000}, {"rps", 1000, kReads}};
  Night(usual);
  const int pr = Merge();
  BranchRun(pr, {{"rps", 1000}, {"rps", 500, kReads}});
  AddToPool({{"rps", 3000}, {"rps", 500, kReads}}, 2);
  Night(usual);
  REQUIRE(VerdictOf(pr) == Verdict::kRegression);
  CHECK_HOLDS(Comment(pr), "66.7");
  AddToPool(usual, 3);
  CHECK(Comment(pr).find("66.7") == std::string::npos);
}

TEST_CASE_FIXTURE(PooledStory, "the last of the hour's writes are kept for alarms and rechecks") {
  hosted.short_of_writes = true;
  Night(1000);
  const int calm = Merge();
  const int asked = Merge();
  Night(1000);
  const int alarmed = Merge();
  Night(500);
  Say(asked, "recheck");
  CHECK_HOLDS(Comment(alarmed), kRegression);
  CHECK_HOLDS(Comment(asked), kClean);
  CHECK(Comment(calm).empty());
  CHECK(Watched().Health().waiting == 1);
  hosted.short_of_writes = false;
  Wait(kHour);
  CHECK_HOLDS(Comment(calm), kClean);
}

TEST_CASE_FIXTURE(PooledStory, "an alarm that the pool raises or withdraws is never held back") {
  Night(1000);
  const int pr = Merge();
  // No nightly judges this series.
  BranchRun(pr, {{"rps", 950}, {"write_p99_ms", 20}});
  AddToPool({{"rps", 1001}}, 1);
  TipPoolTo(999);
  Night(1000);
  for (const double rps : {1001, 999, 1001, 999}) TipPoolTo(rps);
  REQUIRE(VerdictOf(pr) == Verdict::kClean);
  CHECK_HOLDS(Comment(pr), kWatch);
  AddToPool({{"write_p99_ms", 10}}, 2);
  CHECK_HOLDS(Comment(pr), kRegression);
  CHECK(FollowUps(pr) == 1);
  AddToPool({{"write_p99_ms", 20}}, 3);
  CHECK_HOLDS(Comment(pr), "Alarm withdrawn");
}

TEST_CASE_FIXTURE(PooledStory, "the pool's flagging one more row of a branch run is no edit, but a rerun's is") {
  const Measurements usual = {{"rps", 1000}, {"rps", 999, kReads}};
  Night(usual);
  const int pr = Merge();
  BranchRun(pr, {{"rps", 900}, {"rps", 950, kReads}});
  AddToPool(usual, 2);
  Night(usual);
  CHECK_HOLDS(Comment(pr), kWatch);
  AddToPool({{"rps", 1001, kReads}}, 3);
  CHECK(hosted.calls["edit"] == 0);
  BranchRun(pr, {{"rps", 860}});
  Reconcile();
  CHECK(hosted.calls["edit"] == 1);
}

TEST_CASE_FIXTURE(PooledStory, "neither a restart nor one more run renders a post that has not changed") {
  repo.label = repo.check = repo.regression_issues = true;
  repo.summary_issue = kSummaryIssue;
  // An alarm that has ended, one that stands, a failure, and a watch that waits for a nightly.
  const int recovered = Judged(1000);
  Night(300);
  Merge();
  Night(1000);
  Merge();
  Night(500);
  Merge();
  Night({{"rps", 500}, {kCommitsFailed, 1}});
  BranchRun(Merge(), {{"rps", 900}});
  AddToPool({{"rps", 1000}}, 3);
  REQUIRE(FollowUps(recovered) == 1);
  REQUIRE(hosted.issues.size() == 3);

  const int64_t renders = CallsOf(Stage::kRender);
  hosted.calls.clear();
  SUBCASE("a restart") { Restart(); }
  SUBCASE("one more run") { AddToPool({{"rps", 1002}}, 1); }
  CHECK(CallsOf(Stage::kRender) == renders);
  hosted.calls.erase("describe");
  CHECK(hosted.calls.empty());
}

TEST_CASE_FIXTURE(PooledStory, "one more run costs no call to the store for each PR") {
  const auto calls_for_a_run = [&](int more_pulls) {
    for (int turn = 0; turn < more_pulls; ++turn) BranchRun(Merge(), {{"rps", 1000}});
    Night(1000);
    AddToPool({{"rps", 1000}}, 1);
    const int64_t before = CallsOf(Stage::kStore);
    AddToPool({{"rps", 1000}}, 1);
    return CallsOf(Stage::kStore) - before;
  };
  Night(1000);
  const int64_t with_few = calls_for_a_run(3);
  CHECK(calls_for_a_run(20) == with_few);
}

}  // namespace
}  // namespace nightjar
