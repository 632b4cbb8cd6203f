#include <doctest/doctest.h>

#include "analysis/judge/bands.h"
#include "analysis/regress/bisection.h"
#include "analysis/simulated_series.h"
#include "support/random_story.h"
#include "support/world.h"

namespace nightjar {
namespace {

// One of `suspects` co-merged PRs takes a rate from 1,000 to 700.
class NoisyHunt {
 public:
  // The noise is a standard deviation, as a share of the step. With one night, nothing is known of it.
  NoisyHunt(unsigned seed, double noise_share, int nights, int suspects)
      : culprit(static_cast<int>(seed % suspects) + 1),
        suspects_(suspects),
        noise_pct_(100 * noise_share * std::log(1000.0 / 700)),
        noise_(seed) {
    SimulatedNoise earlier(seed + 1'000'000);
    for (int night = 1; night < nights; ++night) {
      world.Night({{"rps", 1000 * earlier.Factor(noise_pct_)}}, world.Push());
    }
    Measure(world.PlaceOf(world.Push()));
    for (int pr = 1; pr <= suspects; ++pr) world.Merge(pr);
    Measure(world.PlaceOf(world.Tip()));
  }

  // What the first PR that has a suggestion suggests.
  std::optional<NextProbe> Next() {
    for (int pr = 1; pr <= suspects_; ++pr) {
      if (const auto& probe = world.assessor().ProbeFor(world.Of(pr, Detail::kSummary))) return probe;
    }
    return std::nullopt;
  }

  void Measure(Place place) {
    const PlacedPull* pull = world.snapshot().pulls().Find(PrNumber(culprit));
    Report(place, (pull != nullptr && place >= pull->place() ? 700 : 1000) * noise_.Factor(noise_pct_));
  }
  void Report(Place place, double rps) { world.Night({{"rps", rps}}, world.CommitAt(place.value())); }

  // Measures what is suggested until nothing is. Returns the number of runs.
  int Run() {
    int runs = 0;
    for (; const auto probe = Next(); ++runs) {
      REQUIRE(runs < 40);
      Measure(probe->place);
    }
    return runs;
  }

  // True if the worst regression that is left is the culprit's, and its alone.
  bool EndsAtCulprit() {
    const auto drop_of = [&](int pr) {
      const Assessment one = world.Of(pr, Detail::kSummary);
      return one.verdict == Verdict::kRegression ? -one.adjacent->flagged.front().delta_pct.value() : 0;
    };
    for (int pr = 1; pr <= suspects_; ++pr) {
      if (pr != culprit && drop_of(pr) >= drop_of(culprit)) return false;
    }
    return true;
  }

  World world;
  const int culprit;

 private:
  int suspects_;
  double noise_pct_;
  SimulatedNoise noise_;
};

struct HuntFigures {
  double found_pct = 0;
  double mean_runs = 0;
};

// Of the searches that the first nightly starts.
HuntFigures SimulateHunts(double noise_share, int nights) {
  int searches = 0, found = 0, runs = 0;
  for (unsigned seed = 0; seed < 16 * SeedCount(); ++seed) {
    NoisyHunt hunt(seed, noise_share, nights, 16);
    if (!hunt.Next()) continue;
    ++searches;
    runs += hunt.Run();
    found += hunt.EndsAtCulprit() ? 1 : 0;
  }
  return {100.0 * found / searches, 1.0 * runs / searches};
}

// docs/publishing.md has the figures of NIGHTJAR_SEEDS=50. The option --success prints them.
TEST_CASE("knowing the noise, more searches end at the culprit, for a few more runs") {
  struct Case {
    double noise_share, least_found_pct, most_runs;
  };
  for (const Case& one : {Case{0.25, 93, 8}, Case{1.0 / 3, 85, 10}, Case{0.5, 65, 14}}) {
    const HuntFigures trusting = SimulateHunts(one.noise_share, 1);
    const HuntFigures weighing = SimulateHunts(one.noise_share, 30);
    INFO(fmt::format("noise {:.2f} of the step: {:.1f} % in {:.1f} runs; trusting every probe, {:.1f} % in {:.1f}",
                     one.noise_share, weighing.found_pct, weighing.mean_runs, trusting.found_pct, trusting.mean_runs));
    CHECK(weighing.found_pct >= one.least_found_pct);
    CHECK(weighing.found_pct > trusting.found_pct);
    CHECK(weighing.mean_runs <= one.most_runs);
  }
}

TEST_CASE("a probe between the levels is measured again, whichever PR asks") {
  NoisyHunt hunt(11, 0.02, 30, 16);
  const Place middle = hunt.Next().value().place;
  hunt.Report(middle, 840);
  for (const int pr : {1, 16}) {
    const NextProbe probe = hunt.world.assessor().ProbeFor(hunt.world.Of(pr)).value();
    CHECK(probe.place == middle);
    CHECK(probe.runs_so_far == 1);
  }
  CHECK(hunt.Run() <= 5);
  CHECK(hunt.EndsAtCulprit());
}

TEST_CASE("a probe that stays between the levels is a level of its own, and both steps are searched") {
  NoisyHunt hunt(11, 0.02, 30, 16);
  const Place middle = hunt.Next().value().place;
  for (int run = 0; run < 3; ++run) hunt.Report(middle, 840);
  CHECK(hunt.world.assessor().ProbeFor(hunt.world.Of(1)).value().place < middle);
  CHECK(hunt.world.assessor().ProbeFor(hunt.world.Of(16)).value().place > middle);
}

TEST_CASE("a search that a probe has misled turns back") {
  int recovered = 0;
  for (unsigned seed = 0; seed < 10; ++seed) {
    // The culprit is PR 13, and the first probe, at PR 8, looks as slow as can be.
    NoisyHunt hunt(16 * seed + 12, 0.3, 30, 16);
    const auto first = hunt.Next();
    if (!first) continue;
    hunt.Report(first->place, 720);
    hunt.Run();
    recovered += hunt.EndsAtCulprit() ? 1 : 0;
  }
  CHECK(recovered >= 6);
}

}  // namespace
}  // namespace nightjar
