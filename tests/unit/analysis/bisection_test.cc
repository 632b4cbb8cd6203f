#include "analysis/regress/bisection.h"

#include <doctest/doctest.h>

#include <random>

#include "support/world.h"

namespace nightjar {
namespace {

constexpr int kSuspects = 32;
enum class Hint { kNone, kRight, kMisleading };

// One of 32 co-merged PRs costs 30 % of a series that varies by 1 %.
class Hunt {
 public:
  Hunt(const std::string& rules, int culprit, Hint hint) : world(rules), culprit_(culprit), random_(culprit) {
    for (int night = 0; night < 12; ++night) {
      world.Push();
      Measure(world.Tip());
    }
    const int hinted = hint == Hint::kRight ? culprit : hint == Hint::kMisleading ? (culprit + 12) % kSuspects + 1 : 0;
    for (int pr = 1; pr <= kSuspects; ++pr) {
      world.Merge(pr, "A change", {"src/a.cc"});
      // A misleading hint also makes the culprit look harmless.
      if (hinted != 0 && (pr == hinted || pr == culprit)) world.BranchRun(pr, {{"rps", pr == hinted ? 700.0 : 1000.0}});
    }
    world.Pool({{"rps", 1000}});
    Measure(world.Tip());
  }

  // Measures what is suggested until nothing is. Returns the number of runs.
  int Run() {
    int runs = 0;
    int promised = kSuspects;
    while (const auto probe = world.assessor().ProbeFor(world.Of(culprit_))) {
      REQUIRE(++runs <= promised);
      CHECK(Joined(probe->scenarios) == kMix);
      if (runs == 1) promised = probe->most_runs;
      Measure(world.snapshot().CommitAt(probe->place));
    }
    return runs;
  }

  World world;

 private:
  void Measure(const std::string& commit) {
    const PlacedPull* pull = world.snapshot().pulls().Find(PrNumber(culprit_));
    const bool slow = pull != nullptr && world.PlaceOf(commit) >= pull->place();
    world.Night({{"rps", (slow ? 700 : 1000) * (0.99 + static_cast<double>(random_() % 200) / 10'000)}}, commit);
  }

  int culprit_;
  std::mt19937 random_;
};

TEST_CASE("one culprit among 32 is found in at most 6 runs, and the others are cleared") {
  for (const char* rules : {"keeper", "generic"}) {
    for (const Hint hint : {Hint::kNone, Hint::kRight, Hint::kMisleading}) {
      for (int culprit = 1; culprit <= kSuspects; ++culprit) {
        INFO(fmt::format("{} rules, hint {}, culprit {}", rules, static_cast<int>(hint), culprit));
        Hunt hunt(rules, culprit, hint);
        CHECK(hunt.Run() <= (hint == Hint::kNone ? 5 : hint == Hint::kRight ? 3 : 6));
        CHECK(hunt.world.VerdictOf(culprit) == "regression");
        CHECK(hunt.world.Of(culprit).attribution == Attribution::kSole);
        for (int pr = 1; pr <= kSuspects; ++pr) {
          const Assessment other = hunt.world.Of(pr, Detail::kSummary);
          // A branch run that regressed still counts against its own PR.
          if (pr != culprit) CHECK(other.adjacent->worst == Status::kClean);
          if (pr != culprit && !IsFlagged(other.isolated.worst)) CHECK(other.verdict == Verdict::kClean);
        }
      }
    }
  }
}

TEST_CASE("the suspects are PRs and other commits, but not the inside of a rebase") {
  World world;
  world.Night({{"rps", 1000}});
  const std::string pushed = world.Push();
  world.Push();
  PullRequest pull = world.PullAt(1, world.Push());
  pull.commit_count = 2;
  world.Add(pull);
  world.Night({{"rps", 500}});
  const NextProbe probe = world.assessor().ProbeFor(world.Of(1)).value_or(NextProbe{});
  CHECK(probe.suspects == 2);
  CHECK(probe.place == world.PlaceOf(pushed));

  world.Push();
  world.Night({{"rps", 1000}});
  CHECK_FALSE(world.assessor().ProbeFor(world.Of(1)));
}

}  // namespace
}  // namespace nightjar
