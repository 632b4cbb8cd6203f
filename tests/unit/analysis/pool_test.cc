#include <doctest/doctest.h>

#include <random>

#include "analysis/compare/pull_pool.h"
#include "base/statistics.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

// The pool as docs/method.md words it, counted run by run.
std::vector<double> PlainVotes(const Snapshot& snapshot, const PlacedPull& pull, int64_t week, int widen, SeriesId id) {
  std::map<std::pair<std::optional<PrNumber>, std::string>, std::vector<double>> by_owner;
  for (const PrRun* run : snapshot.pr_runs().InWeeks(week - widen, week + widen)) {
    const std::optional<double> value = run->Value(id);
    if (run->BelongsTo(pull) || !value || (*value == 0 && !snapshot.catalog()[id].band->in_points)) continue;
    by_owner[{run->pr, run->pr ? "" : run->branch}].push_back(*value);
  }
  std::vector<double> votes;
  for (const auto& [owner, values] : by_owner) {
    if (snapshot.rules().one_vote_per_pr) {
      votes.push_back(Median(values));
    } else {
      votes.insert(votes.end(), values.begin(), values.end());
    }
  }
  return votes;
}

// Few distinct values make ties, and zeros. Runs name their PR in either way, and skip series.
void AddRandomRuns(World& world, std::mt19937& random, int pulls) {
  for (int pr = 1; pr <= pulls; ++pr) {
    const int pushes = 1 + static_cast<int>(random() % 9);
    for (int push = 0; push < pushes; ++push) {
      Measurements values = {{"rps", 100.0 * (random() % 7)}};
      if (random() % 2 == 0) values.push_back({"error_pct", 0.04 * (random() % 3)});
      if (random() % 12 == 0) values.push_back({"rps", 1.0 + random() % 1000, kReads});
      Run run{.commit = push == 0 ? World::HeadOf(pr) : World::Id(std::to_string(random())),
              .time = world.now + (random() % 8 == 0 ? 7 * kSecondsPerDay : 0),
              .branch = fmt::format("topic-{}", pr)};
      if (random() % 2 == 0) run.pr = PrNumber(pr);
      world.Add(ResultsOf(values, run));
    }
  }
}

TEST_CASE("the week's shared pool gives each PR the median that counting the other runs gives") {
  int compared = 0;
  for (unsigned seed = 0; seed < 8 * SeedCount(); ++seed) {
    INFO("seed ", seed);
    std::mt19937 random(seed);
    World world(fmt::format("extends = \"keeper\"\n[pool]\none_vote_per_pr = {}\n", seed % 2 == 0));
    const int pulls = 1 + static_cast<int>(random() % 12);
    for (int pr = 1; pr <= pulls; ++pr) world.Merge(pr);
    // The second turn finds the first one's pools already counted.
    for (int turn = 0; turn < 2; ++turn) {
      AddRandomRuns(world, random, turn == 0 ? pulls : 1);
      for (int pr = 1; pr <= pulls; ++pr) {
        const Assessment full = world.Of(pr);
        const int64_t week = WeekNumber(full.isolated.own_run->time);
        int judged = 0;
        for (const Row& row : full.isolated.rows) {
          std::vector<double> votes = PlainVotes(world.snapshot(), *full.pull, week, 0, row.series);
          if (votes.size() < 2) votes = PlainVotes(world.snapshot(), *full.pull, week, 1, row.series);
          REQUIRE(row.pool_size == std::ssize(votes));
          REQUIRE(row.pre == (votes.size() < 2 ? std::nullopt : std::optional(Median(votes))));
          REQUIRE(OwnRunStatuses(world.snapshot(), *full.pull, {&row, 1}).front() == row.status);
          judged += IsJudged(row.status) ? 1 : 0;
        }
        REQUIRE(world.Of(pr, Detail::kSummary).isolated.judged == judged);
        compared += judged;
      }
    }
  }
  CHECK(compared > 0);
}

TEST_CASE("a summary holds only the own run's flagged rows, and puts a band's edge where the full rows do") {
  for (const double rps : {950.0, 949.999}) {
    World world;
    world.Merge(1);
    world.Pool({{"rps", 1000}, {"read_p99_ms", 10}});
    world.BranchRun(1, {{"rps", rps}, {"read_p99_ms", 11}});
    const Isolated summary = world.Of(1, Detail::kSummary).isolated;
    CHECK(summary.rows.empty());
    CHECK(summary.judged == 2);
    CHECK(summary.flagged.size() == (rps < 950 ? 1 : 0));
    CHECK(summary.worst == world.OwnRowOf(1).status);
  }
}

TEST_CASE("a PR run leaves the pools of other weeks as they are") {
  World world;
  world.Merge(1);
  world.Pool({{"rps", 1000}});
  const int64_t week = WeekNumber(world.now);
  const WeekPool* counted = &world.snapshot().PoolOfWeek(week);
  world.BranchRun(2, {{"rps", 1000}}, 7);
  CHECK(&world.snapshot().PoolOfWeek(week) == counted);
  world.BranchRun(3, {{"rps", 1000}});
  CHECK(world.snapshot().PoolOfWeek(week).tallies().front().votes == 4);
}

}  // namespace
}  // namespace nightjar
