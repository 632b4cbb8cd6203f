#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "analysis/history/pr_run_expiry.h"
#include "support/world.h"

namespace nightjar {
namespace {

// A World in which forks send runs too.
struct Forks : World {
  using World::World;

  PullRequest Open(int pr) const {
    PullRequest pull = PullAt(pr, "");
    pull.merged_at.reset();
    return pull;
  }

  // Arrives now, by default at the PR's head. Returns its digest.
  std::string Send(int pr, const Measurements& values, Run run = {}) {
    if (pr > 0) run.pr = PrNumber(pr);
    if (run.commit.empty()) run.commit = HeadOf(pr);
    run.received_at = now;
    run.digest = run.id = fmt::format("run {}", uploads.size());
    run.untrusted = true;
    Add(ResultsOf(values, run));
    return run.digest;
  }

  std::string StandingOf(const std::string& digest) {
    const auto has_it = [&](const Results& results) { return results.runs.at(0).digest == digest; };
    return std::string(Name(snapshot().pr_runs().StandingOf(std::ranges::find_if(uploads, has_it)->runs.at(0))));
  }

  // PR 1 is merged with a run of 1,000, and two open PRs have the same.
  void HonestWeek() {
    for (const int pr : {2, 3}) Add(Open(pr));
    for (const int pr : {1, 2, 3}) Send(pr, {{"rps", 1000}});
    Step({{"rps", 900}}, {{"rps", 900}});
    REQUIRE(OwnRowOf(1).pool_size == 2);
  }
};

Results SpeedIn(const std::string& unit, Direction direction, double value, Run run) {
  Results results = ResultsOf({{"speed", value}}, std::move(run));
  results.series[0].unit = unit;
  results.series[0].direction = direction;
  return results;
}

}  // namespace

TEST_CASE_FIXTURE(Forks, "an untrusted run counts only at a head of a PR that the forge knows") {
  HonestWeek();
  const std::string invented = Send(900, {{"rps", 5000}, {"invented", 1}});
  Send(2, {{"rps", 5000}}, {.commit = Id("never pushed")});
  Send(1, {{kCommitsFailed, 1}}, {.commit = HeadOf(2)});
  CHECK(OwnRowOf(1).pool_size == 2);
  CHECK(VerdictOf(1) == "clean");
  CHECK(StandingOf(invented) == "unknown-pr");
  CHECK_FALSE(snapshot().catalog().Find(kMix, "default", "invented"));
  CHECK_HOLDS(Joined(Warnings()), "Runs of 3 commits that the PR token sent are left out");

  PullRequest pushed = Open(900);
  pushed.former_heads = {std::exchange(pushed.head_commit, Id("a later push"))};
  Add(pushed);
  CHECK(StandingOf(invented) == "counts");
  CHECK(OwnRowOf(1).pool_size == 3);
  CHECK(changed_from <= PlaceOf(pulls.at(2).merge_commit));
}

TEST_CASE("an untrusted run may arrive until six hours after its PR has ended, whenever the service learns of that") {
  for (const Time after : {kUploadGraceSeconds, kUploadGraceSeconds + 1}) {
    Forks world;
    world.Add(world.Open(1));
    world.Add(world.Open(2));
    const Time ended = world.now + 3600;
    world.now = ended + after;
    const std::string merged = world.Send(1, {{kCommitsFailed, 1}}, {.time = ended - 60});
    const std::string closed = world.Send(2, {{"rps", 1}});
    CHECK(world.StandingOf(merged) == "counts");
    world.now = ended - 3600;
    world.Merge(1);
    PullRequest pull = world.Open(2);
    pull.closed_at = ended;
    world.Add(pull);
    const bool late = after > kUploadGraceSeconds;
    CHECK(world.VerdictOf(1) == (late ? "pending" : "failure"));
    CHECK(world.StandingOf(closed) == (late ? "late" : "counts"));
  }
}

TEST_CASE_FIXTURE(Forks, "without a number, an untrusted run needs both the branch's name and a head of one PR") {
  Add(Open(2));
  CHECK(StandingOf(Send(0, {{"rps", 1}}, {.commit = HeadOf(3), .branch = "topic-2"})) == "unknown-pr");
  CHECK(StandingOf(Send(0, {{"rps", 1}}, {.commit = HeadOf(2), .branch = "topic-3"})) == "unknown-pr");
  CHECK(StandingOf(Send(0, {{"rps", 1}}, {.commit = HeadOf(2).substr(0, 8), .branch = "topic-2"})) == "counts");
  PullRequest namesake = Open(4);
  namesake.head_branch = "topic-2";
  CHECK(snapshot().pr_runs().OwnedBy(Open(2)).size() == 1);
  CHECK(snapshot().pr_runs().OwnedBy(namesake).empty());
}

TEST_CASE_FIXTURE(Forks, "an untrusted run cannot reach an earlier week's pool, by its time or by its commit") {
  HonestWeek();
  const Time then = now - kSecondsPerDay;
  now += 30 * kSecondsPerDay;
  Add(Open(4));
  for (const int pr : {2, 3, 4}) Send(pr, {{"rps", 5000}}, {.time = then});
  CHECK(OwnRowOf(1).pool_size == 2);
  CHECK(OwnRowOf(1).pre == 1000);
}

TEST_CASE_FIXTURE(Forks, "a PR has one untrusted run in a week's pool, however often it is pushed to") {
  HonestWeek();
  PullRequest busy = Open(4);
  std::vector<std::string> runs;
  for (int push = 0; push < 10; ++push) {
    ++now;
    busy.former_heads.push_back(Id("push " + std::to_string(push)));
    runs.push_back(Send(4, {{"rps", 5000}}, {.commit = busy.former_heads.back()}));
    Send(4, {{"rps", 5000}}, {.commit = HeadOf(4) + std::to_string(push), .time = now - 100});
  }
  std::ranges::sort(busy.former_heads);
  Add(busy);
  CHECK(OwnRowOf(1).pool_size == 3);
  CHECK(VerdictOf(1) == "clean");
  CHECK(StandingOf(runs.front()) == "not-pooled");
  CHECK(StandingOf(runs.back()) == "counts");

  busy.merged_at = now;
  busy.merge_commit = Push();
  Add(busy);
  CHECK(OwnRowOf(4).pool_size == 3);
  CHECK(OwnRowOf(4).pre == 1000);
  facts().WithdrawRuns({runs.back()});
  CHECK(OwnRowOf(1).pool_size == 3);
}

TEST_CASE_FIXTURE(Forks, "a PR's trusted run displaces untrusted values of its own series and commit, but no counter") {
  Merge(1);
  const std::string sent = Send(1, {{"rps", 1}, {"write_p99_ms", 7}, {kCommitsFailed, 1}});
  Add(ResultsOf({{"rps", 500}}, {.commit = HeadOf(1), .time = now, .branch = "elsewhere", .digest = "another's"}));
  CHECK(StandingOf(sent) == "counts");
  Add(ResultsOf({{"rps", 1000}, {kCommitsFailed, 0}},
                {.commit = HeadOf(1), .time = now, .branch = "topic-1", .digest = "trusted"}));
  CHECK(StandingOf(sent) == "superseded");
  CHECK(OwnRowOf(1).post == 1000);
  CHECK(OwnRowOf(1, "write_p99_ms").post == 7);
  CHECK(VerdictOf(1) == "failure");
  facts().WithdrawRuns({"trusted"});
  CHECK(StandingOf(sent) == "counts");
  CHECK(OwnRowOf(1).post == 1);
}

TEST_CASE_FIXTURE(Forks, "a PR with a trusted run in a week has no untrusted one of another commit in that pool") {
  HonestWeek();
  PullRequest pushed = Open(4);
  pushed.former_heads = {Id("before the push")};
  Add(pushed);
  const std::string forged = Send(4, {{"rps", 5000}}, {.commit = pushed.former_heads[0]});
  CHECK(StandingOf(forged) == "counts");
  Add(ResultsOf({{"rps", 1000}}, {.commit = HeadOf(4), .time = now - 1, .pr = PrNumber(4), .digest = "trusted"}));
  CHECK(StandingOf(forged) == "not-pooled");
  CHECK(OwnRowOf(1).pool_size == 3);
  facts().WithdrawRuns({"trusted"});
  CHECK(StandingOf(forged) == "counts");
}

TEST_CASE("an untrusted run cannot turn a series round by claiming to have come first") {
  Forks world("generic");
  for (const int pr : {2, 3}) {
    world.Add(world.Open(pr));
    world.Add(SpeedIn("laps", pr == 2 ? Direction::kLower : Direction::kHigher, 1,
                      {.commit = World::HeadOf(pr),
                       .time = world.now - Time{1000} * pr,
                       .pr = PrNumber(pr),
                       .received_at = world.now + pr,
                       .digest = std::to_string(pr),
                       .untrusted = true}));
  }
  const Catalog& catalog = world.snapshot().catalog();
  CHECK(catalog[catalog.Find(kMix, "default", "speed").value()].direction == Direction::kLower);
}

TEST_CASE("no PR run gives the nightlies' series a unit or a direction, in any order") {
  for (const Direction of_nightlies : {Direction::kLower, Direction::kUnknown}) {
    std::vector<int> order(4);
    std::iota(order.begin(), order.end(), 0);
    do {
      World world("generic");
      const std::string before = world.Tip();
      const std::string after = world.Merge(1);
      const std::vector<Results> uploads = {
          SpeedIn("laps", of_nightlies, 10, {.commit = before, .time = 1}),
          SpeedIn("laps", of_nightlies, 30, {.commit = after, .time = 2}),
          SpeedIn("laps", Direction::kHigher, 10, {.commit = World::HeadOf(2), .time = 1, .pr = PrNumber(2)}),
          SpeedIn("B", Direction::kHigher, 10, {.commit = World::HeadOf(1), .time = 0, .pr = PrNumber(1)})};
      for (const int index : order) {
        if (index < 2) CHECK_FALSE(world.snapshot().catalog().Conflict(uploads[index].series[0]));
        world.Add(uploads[index]);
        world.snapshot();
      }
      const SeriesInfo& series = world.snapshot().catalog()[world.RowOf(1, "speed").series];
      CHECK(series.unit == "laps");
      CHECK(series.direction == of_nightlies);
      CHECK(world.snapshot().pr_runs().AtCommit(World::HeadOf(1)).empty());
      CHECK(world.snapshot().pr_runs().AtCommit(World::HeadOf(2)).size() == 1);
      CHECK_HOLDS(Joined(world.Warnings()), "their unit is not that of their series");
    } while (std::next_permutation(order.begin(), order.end()));
  }
}

TEST_CASE("a name that no nightly has takes its meaning from trusted runs first") {
  Forks world("generic");
  world.Add(world.Open(2));
  world.Add(
      SpeedIn("B", Direction::kLower, 1,
              {.commit = World::HeadOf(2), .pr = PrNumber(2), .received_at = 1, .digest = "a", .untrusted = true}));
  const auto unit = [&] {
    const Catalog& catalog = world.snapshot().catalog();
    return catalog[catalog.Find(kMix, "default", "speed").value()].unit;
  };
  CHECK(unit() == "B");
  world.Add(
      SpeedIn("ns", Direction::kLower, 1, {.commit = World::HeadOf(3), .time = 9, .pr = PrNumber(3), .digest = "b"}));
  CHECK(unit() == "ns");
  CHECK(world.StandingOf("a") == "other-unit");
  world.facts().WithdrawRuns({"b"});
  CHECK(unit() == "B");
  CHECK(world.StandingOf("a") == "counts");
}

TEST_CASE_FIXTURE(Forks, "names that only PR runs had leave with them, and their ids are used again") {
  HonestWeek();
  for (const std::string name : {"z", "a", "y", "b"}) {
    const std::string digest = Send(2, {{"rps", 1, name}});
    const Catalog& catalog = snapshot().catalog();
    CHECK(catalog.Size() == 2);
    CHECK(catalog[catalog.Sorted()[0]].scenario == std::min<std::string_view>(name, kMix));
    facts().WithdrawRuns({digest});
    CHECK(snapshot().catalog().Sorted().size() == 1);
  }
}

TEST_CASE_FIXTURE(Forks, "old PR runs are needed by PRs that are merged or may yet be, and by their pools") {
  HonestWeek();
  const std::string unconfirmed = Send(900, {{"rps", 1}});
  now += 60 * kSecondsPerDay;
  PullRequest closed = Open(5);
  closed.closed_at = now;
  Add(closed);
  const std::string abandoned = Send(5, {{"rps", 1}});
  CHECK(UnneededPrRuns(snapshot(), now) == std::vector{unconfirmed});
  CHECK(UnneededPrRuns(snapshot(), now + 1) == std::vector{unconfirmed, abandoned});

  Run run{.commit = HeadOf(6), .time = now, .pr = PrNumber(6), .digest = "awaits its merge"};
  SUBCASE("an open PR") { Add(Open(6)); }
  SUBCASE("by its branch's name") {
    Add(Open(6));
    run.pr.reset();
    run.branch = "topic-6";
  }
  SUBCASE("one that the forge has not shown") {}
  Add(ResultsOf({{"rps", 1}}, run));
  CHECK(UnneededPrRuns(snapshot(), now + 1) == std::vector{unconfirmed});
}

}  // namespace nightjar
