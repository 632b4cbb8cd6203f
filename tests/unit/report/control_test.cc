// A control PR is clean under the bands that it gives.

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "report/asking.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

constexpr int kControl = 1;

Series Named(std::string scenario, std::string metric, Direction better = Direction::kUnknown) {
  return {.scenario = std::move(scenario), .metric = std::move(metric), .direction = better};
}

// Each is a way in which a band can come out too narrow, or reach a series that it was not measured on.
const std::vector<Series> kControlSuite = {
    Named("a", "rps"),
    Named("b", "rps"),
    Named("a", "read_p50_ms"),  // An identity ties these two.
    Named("a", "read_p99_ms"),
    Named("a", "lost"),  // In points.
    Named("a", "cpu_time"),
    Named("b/real_time", "cpu_time"),  // Not judged.
    Named("a", "score", Direction::kHigher),
    Named("b", "score", Direction::kLower),
    Named("a", "size", Direction::kLower),
    Named("b", "size"),  // Not judged either.
    Named("a", "Wait", Direction::kLower),
    Named("b", "wait", Direction::kLower),
};

// Nightlies around the control, which may share them, have a run of its own, or be a known confound.
class ControlStory {
 public:
  ControlStory(unsigned seed, std::string_view judge)
      : random_(seed),
        rules(
            fmt::format("judge = '{}'\nmetrics.lost = {{better = 'lower', scale = 'points', clean = 1, watch = 2}}\n{}",
                        judge, Chance(0.2) ? "[[confounds]]\npr = 1\nscenarios = ['a']" : "")),
        world(rules),
        size_(std::pow(10, std::uniform_int_distribution(-8, 9)(random_))),
        noise_(std::pow(10, std::uniform_real_distribution(-3.0, -0.2)(random_))) {
    for (int night = Chance(0.5) ? 1 : 15; night > 0; --night) Measure({world.Push()}, noise_ / 4);
    world.Merge(kControl);
    if (Chance(0.5)) world.Merge(2);
    Measure({world.Tip()}, noise_);
    if (Chance(0.3)) Measure({world.Push()}, noise_);
    if (Chance(0.4)) return;
    for (const int pr : {kControl, 901, 902}) Measure({.commit = World::HeadOf(pr), .pr = PrNumber(pr)}, noise_ / 2);
  }

 private:
  bool Chance(double share) { return std::bernoulli_distribution(share)(random_); }

  void Measure(Run run, double noise) {
    run.time = world.now += 60;
    for (uint32_t id = 0; id < kControlSuite.size(); ++id) {
      const double log_factor = std::clamp(std::normal_distribution(0.0, noise)(random_), -2.0, 2.0);
      run.samples.push_back({id, size_ * std::exp(log_factor)});
    }
    world.Add(Results{kControlSuite, {run}});
  }

  std::mt19937 random_;

 public:
  const std::string rules;
  World world;

 private:
  const double size_, noise_;
};

std::string Calibrated(World& world) {
  return Ask(world.assessor(), AnswerCalibrate, {{"control", std::to_string(kControl)}});
}

// The same facts under the rules file that calibrate prints.
BranchView UnderItsBands(World& world, const std::string& rules) {
  const std::string file = Calibrated(world);
  Project project(ReadRules("tuned.toml", [&](const std::string& path) { return path == "tuned.toml" ? file : rules; }),
                  {"master"});
  project.history().Advance(0, {true, world.steps});
  for (const PullRequest& pull : world.pulls) project.history().AddPull(pull);
  for (const Results& results : world.uploads) project.history().AddResults(results);
  return project.Publish().front().view;
}

TEST_CASE("a control is clean under the bands that it gives") {
  int flagged_before = 0;
  for (unsigned seed = 0; seed < 50 * SeedCount(); ++seed) {
    ControlStory story(seed, "bands");
    INFO("seed ", seed, "\n", Calibrated(story.world));
    flagged_before += story.world.VerdictOf(kControl) != "clean" ? 1 : 0;
    Assessor tuned(UnderItsBands(story.world, story.rules));
    CHECK(Name(tuned.Assess(PrNumber(kControl), Detail::kFull).verdict) == "clean");
    CHECK_LACKS(Calibrated(story.world), "No band can");
  }
  CHECK(flagged_before > 10 * SeedCount());
}

TEST_CASE("under the learned judge, a control is clean too") {
  for (unsigned seed = 0; seed < 25 * SeedCount(); ++seed) {
    ControlStory story(seed, "learned");
    INFO("seed ", seed, "\n", Calibrated(story.world));
    CHECK_HOLDS(Calibrated(story.world), "each watch edge below is the least change that is a regression");
    Assessor tuned(UnderItsBands(story.world, story.rules));
    CHECK(tuned.Assess(PrNumber(kControl), Detail::kFull).verdict == Verdict::kClean);
  }
}

TEST_CASE("an edge covers a floor that lies just past three digits") {
  const std::string rules = "judge = 'bands'";
  World world(rules);
  world.Step({{"time", 1}}, {{"time", 13.30000000001}});
  CHECK_HOLDS(Calibrated(world), "clean = 1240,");
  CHECK_LACKS(Calibrated(world), "learned");
  CHECK(Assessor(UnderItsBands(world, rules)).Assess(PrNumber(kControl), Detail::kFull).verdict == Verdict::kClean);
}

TEST_CASE("calibrate says what no band can make clean, in a file that still loads") {
  const std::string_view odd = "two\nlines\x7f";
  struct Case {
    Measurements before, after;
    std::string_view words;
  };
  const Case cases[] = {
      {{{"rps", 100}, {"time", 0, odd}}, {{"rps", 99}, {"time", 1, odd}}, "No band can make the control clean on `two"},
      {{{"rps", 100}}, {{"rps", 0}}, "No band can make the control clean on `prod-mix"},
      {{{"rps", 100}, {"time", 1}}, {{"rps", 99}}, "No band can make control PR #1 clean"},
      {{{"rps", 100}}, {{"rps", 99}, {kErrorMetric, 1}}, "No band can make control PR #1 clean"}};
  for (const Case& one : cases) {
    const std::string rules = "judge = 'bands'";
    World world(rules);
    world.Step(one.before, one.after);
    CHECK_HOLDS(Calibrated(world), one.words);
    CHECK(Assessor(UnderItsBands(world, rules)).Assess(PrNumber(kControl), Detail::kFull).verdict != Verdict::kClean);
  }
}

}  // namespace
}  // namespace nightjar
