#include "bot/publish/policy.h"

#include <doctest/doctest.h>

#include "bot/facts/backoff.h"
#include "support/world.h"

namespace nightjar {

TEST_CASE("a nightly in shards settles when it is whole, or has been quiet, or shows a failure") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 9000, kReads}});
  world.Merge(1);
  const auto upload = [&](const Measurements& values) {
    world.Add(ResultsOf(values, {.commit = world.Tip(), .time = world.now, .received_at = 1000}));
  };
  const RepoConfig repo;
  const Policy policy{.repo = repo, .settle_seconds = 60};
  const auto settled = [&](Time now) { return SettlesAt(world.snapshot(), world.Of(1), policy, now) <= now; };
  upload({{"rps", 500}});
  CHECK_FALSE(settled(1060));
  CHECK(settled(1061));
  SUBCASE("whole") { upload({{"rps", 9000, kReads}}); }
  SUBCASE("failing") { upload({{kCommitsFailed, 1}}); }
  CHECK(settled(1000));
}

TEST_CASE("good news waits until it is final; bad news does not; there is no placeholder") {
  World world;
  world.Merge(1);
  for (const bool final : {false, true}) {
    const auto announceable = [&](Verdict verdict) {
      return IsAnnounceable({.pull = world.Of(1).pull, .verdict = verdict, .final = final});
    };
    for (const Verdict verdict : {Verdict::kClean, Verdict::kIncomplete}) CHECK(announceable(verdict) == final);
    for (const Verdict verdict : {Verdict::kPending, Verdict::kUnmapped}) CHECK_FALSE(announceable(verdict));
    for (const Verdict verdict : {Verdict::kWatch, Verdict::kRegression, Verdict::kFailure}) {
      CHECK(announceable(verdict));
    }
  }
}

TEST_CASE("a follow-up is for a posted verdict that worsens to regression or failure") {
  CHECK(NeedsAlert(Verdict::kClean, Verdict::kRegression));
  CHECK(NeedsAlert(Verdict::kRegression, Verdict::kFailure));
  CHECK_FALSE(NeedsAlert(Verdict::kClean, Verdict::kWatch));
  CHECK_FALSE(NeedsAlert(Verdict::kFailure, Verdict::kRegression));
  CHECK_FALSE(NeedsAlert(std::nullopt, Verdict::kFailure));
}

TEST_CASE("the first five retries come within the poll interval, unless the forge asks for longer") {
  using namespace std::chrono_literals;
  const Instant now = InstantOf(1000);
  Backoff backoff;
  for (int retry = 1; retry <= 100; ++retry) {
    backoff.Fail(now, 2s);
    CHECK(backoff.not_before > now);
    CHECK(backoff.not_before <= now + (retry <= 5 ? 2s : 8s));
  }
  backoff.Fail(now, 2s, 1h);
  CHECK(backoff.not_before == now + 1h);
}

}  // namespace nightjar
