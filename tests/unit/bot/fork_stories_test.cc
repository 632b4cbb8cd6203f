#include <doctest/doctest.h>

#include "bot/facts/pr_allowance.h"
#include "bot/facts/upload.h"
#include "bot/story.h"

namespace nightjar {
namespace {

struct ForkStory : Story {
  ForgePull OpenPull(int pr) const { return {{.number = PrNumber(pr), .head_commit = World::HeadOf(pr)}, now}; }

  // One upload with the PR token, of so many runs at the heads of the PRs from `first` through `last`.
  void Send(int first, int last, int runs_each = 1) {
    Results results = ResultsOf({{"rps", 1000}}, {.untrusted = true});
    Run run = std::exchange(results.runs, {}).front();
    for (int pr = first; pr <= last; ++pr) {
      run.pr = PrNumber(pr);
      run.commit = World::HeadOf(pr);
      for (int count = 0; count < runs_each; ++count) {
        run.id = std::to_string(++sent);
        results.runs.push_back(run);
      }
    }
    StoreUpload(Watched(), std::move(results), now);
  }

  size_t Counting() { return Watched().facts.Latest()->Branch("").snapshot->pr_runs().All().size(); }
  int64_t StoredRuns() { return store.ListRuns(Watched().id, {}, 0, 1).total; }

  int sent = 0;
};

}  // namespace

TEST_CASE_FIXTURE(ForkStory, "the forge is asked about unknown numbers, within a budget and after the posts") {
  hosted.unannounced[PrNumber(50)] = OpenPull(50);
  Send(900, 1099);
  Send(50, 50);
  CHECK_HOLDS(Comment(Judged()), kRegression);
  CHECK(Counting() == 1);
  for (int round = 0; round < 40; ++round) Reconcile();
  CHECK(hosted.calls["find pull"] == 30);
  Wait(2 * kHour);
  CHECK(hosted.calls["find pull"] == 30);
}

TEST_CASE_FIXTURE(ForkStory, "invented PRs leave room for real ones, and give way once polls have not confirmed them") {
  for (int upload = 0; upload < 2; ++upload) Send(9000, 9099, 10);
  CHECK_THROWS_AS(Send(9100, 9100), NotYetConfirmedError);
  Send(7, 7);
  store.AddPulls(Watched().id, {OpenPull(7)});
  CHECK(Counting() == 1);

  hosted.Fail("describe", Fault::kUnreachable, kUntilMended);
  Wait(kHour);
  CHECK(StoredRuns() == 2001);
  Mend();
  CHECK(StoredRuns() == 1);
  CHECK_HOLDS(Audited(), "expire by nightjar: the forge did not confirm them");
  Send(9100, 9100);
  Wait(kHour);
  CHECK(StoredRuns() == 2);
}

TEST_CASE_FIXTURE(ForkStory, "PR runs that no merged PR needs expire only if the operator says so") {
  Send(1, 1);
  Merge();
  Wait(60 * kSecondsPerDay);
  ForgePull closed = OpenPull(2);
  closed.closed_at = now;
  store.AddPulls(Watched().id, {closed});
  Send(2, 2);
  Wait(31 * kSecondsPerDay);
  CHECK(Counting() == 2);
  repo.pr_runs_days = 32;
  Restart();
  CHECK(Counting() == 2);
  SetDryRun(true);
  Wait(2 * kSecondsPerDay);
  CHECK(Counting() == 2);
  SetDryRun(false);
  Wait(2 * kHour);
  CHECK(Counting() == 1);
  CHECK(store.ListRuns(Watched().id, {}, 0, 9).runs.at(0).run.pr == PrNumber(1));
}

}  // namespace nightjar
