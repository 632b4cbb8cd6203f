#include "analysis/simulated_series.h"
#include "support/world.h"

namespace nightjar {
namespace {

// One PR a night. Under the generic rules it has simulated noise of 1 %, and seven steady series beside it.
class Nightlies {
 public:
  explicit Nightlies(const std::string& rules) : world(rules), noisy_(rules == "generic") { Run(30, 1); }

  void Measure(double slowdown) {
    const std::vector<double> noise = noise_.Around(std::vector<double>(kScenarios.size(), 1), noisy_ ? 1 : 0);
    Measurements values;
    values.reserve(kScenarios.size());
    for (size_t i = 0; i < kScenarios.size(); ++i) {
      values.push_back({"read_p99_ms", 10 * noise[i] * (i == 0 ? slowdown : 1), kScenarios.at(i)});
    }
    world.Night(values);
  }

  // Returns the first of their PRs.
  int Run(int nights, double slowdown) {
    const int first = next_pr_;
    for (int night = 0; night < nights; ++night) {
      Merge();
      Measure(slowdown);
    }
    return first;
  }

  int Merge(const std::string& path = "src/a.cc") {
    world.Merge(next_pr_, fmt::format("Change {}", next_pr_), {path});
    return next_pr_++;
  }

  int Revert(int pr) {
    world.MergeRevert(next_pr_, pr);
    return next_pr_++;
  }

  Regression RegressionOf(int pr) {
    const Assessment assessment = world.Of(pr);
    REQUIRE(assessment.regressions.size() == 1);
    return *assessment.regressions.front();
  }

  World world;

 private:
  static constexpr std::array kScenarios = {"a", "b", "c", "d", "e", "f", "g", "h"};

  bool noisy_;
  SimulatedNoise noise_{3};
  int next_pr_ = 1;
};

constexpr std::array kBothJudges = {"keeper", "generic"};

TEST_CASE("a revert names the culprit and ends its regression, however short or long that was") {
  for (const std::string rules : kBothJudges) {
    for (const int nights : {0, 1, 3, 15}) {
      INFO(rules, " ", nights);
      Nightlies story(rules);
      const int bystander = story.Merge();
      const int culprit = story.Run(1 + nights, 1.5);
      const int revert = story.Revert(culprit);
      CHECK(story.world.Of(culprit).next_step == NextStep::kAwaitRevert);
      CHECK(story.world.Of(bystander).cleared == Cleared::kBlamedOther);
      CHECK_FALSE(story.world.assessor().ProbeFor(story.world.Of(culprit)));
      for (int night = 0; night < 12; ++night) {
        story.Run(1, 1);
        const Regression regression = story.RegressionOf(culprit);
        REQUIRE(regression.state == TriageState::kRecovered);
        CHECK(regression.suspects == Prs(culprit));
        CHECK(regression.recovery->fixed_by == Prs(revert));
      }
      CHECK(story.world.VerdictOf(culprit) == "regression");
      CHECK_FALSE(story.world.Of(culprit).alarm);
      CHECK(story.world.assessor().FixesOf(*story.world.Of(revert).pull).size() == 1);
      CHECK(story.world.assessor().FixesOf(*story.world.Of(revert + 1).pull).empty());
    }
  }
}

TEST_CASE("a revert that ends a regression outweighs its author's not-mine") {
  Nightlies story("keeper");
  story.Merge();
  const int culprit = story.Run(1, 1.5);
  story.world.facts().Decide({.kind = TriageDecision::Kind::kNotMine, .pr = PrNumber(culprit)});
  story.Revert(culprit);
  CHECK(story.world.Of(culprit).cleared == Cleared::kNotMine);
  story.Measure(1);
  CHECK(story.RegressionOf(culprit).suspects == Prs(culprit));
}

TEST_CASE("a revert that does not help names nobody") {
  for (const std::string rules : kBothJudges) {
    Nightlies story(rules);
    const int other = story.Merge();
    const int reverted = story.Run(2, 1.5);
    story.Revert(reverted);
    story.Measure(1.5);
    CHECK(story.RegressionOf(other).suspects == Prs(other, reverted));
    CHECK(story.world.Of(other).alarm);
    CHECK(story.world.Of(reverted).next_step == NextStep::kCheckYourChange);
  }
}

TEST_CASE("a fix is credited to the PRs of its window that are not inert, and is not suspect data") {
  for (const std::string rules : kBothJudges) {
    for (const int nights : {3, 4, 12}) {
      INFO(rules, " ", nights);
      Nightlies story(rules);
      const int culprit = story.Run(nights, 20);
      story.Merge("README.md");
      const int fix = story.Merge();
      story.Run(1, 1);
      for (int night = 0; night < 12; ++night) {
        REQUIRE(story.RegressionOf(culprit).state == TriageState::kRecovered);
        CHECK(story.RegressionOf(culprit).recovery->fixed_by == Prs(fix, fix + 1));
        story.Run(1, 1);
      }
      CHECK_LACKS(NotesOf(story.world.RowOf(fix, "read_p99_ms", "a")), "suspect");
      CHECK(story.world.assessor().FixesOf(*story.world.Of(fix).pull).size() == 1);
    }
  }
}

TEST_CASE("one broken run does not make the next one believable") {
  World world;
  world.Nights({1000, 1000, 50000, 1000, 1000, 50000});
  CHECK(world.RowOf(5).notes.Has(Note::kSuspect));
}

TEST_CASE("a reland is a new regression, and leaves the first one ended") {
  for (const std::string rules : kBothJudges) {
    for (const auto& nights : {std::pair(1, 1), {3, 1}, {3, 3}, {12, 1}, {12, 3}, {12, 12}}) {
      const int slow = nights.first;
      const int back = nights.second;
      INFO(rules, " ", slow, " ", back);
      Nightlies story(rules);
      const int culprit = story.Run(slow, 1.5);
      const int revert = story.Revert(culprit);
      story.Run(back, 1);
      const int reland = story.Revert(revert);
      story.Measure(1.5);
      story.Run(1, 1.5);
      CHECK(story.RegressionOf(culprit).state == TriageState::kRecovered);
      CHECK(story.RegressionOf(reland).id != story.RegressionOf(culprit).id);
      CHECK(story.world.Of(reland).alarm);
      CHECK_FALSE(story.world.Of(culprit).alarm);
    }
  }
}

TEST_CASE("the revert of one step leaves the step on top of it open") {
  for (const std::string rules : kBothJudges) {
    INFO(rules);
    Nightlies story(rules);
    const int first = story.Run(12, 1.5);
    const int second = story.Run(12, 2.25);
    story.Revert(first);
    story.Run(4, 1.5);
    CHECK(story.RegressionOf(first).state == TriageState::kRecovered);
    CHECK(story.RegressionOf(second).state == TriageState::kOpen);
    story.Run(3, 1);
    CHECK(story.RegressionOf(second).state == TriageState::kRecovered);
  }
}

TEST_CASE("steps multiply, so a revert is seen under a larger one, and so is a fix after a larger revert") {
  for (const std::string rules : kBothJudges) {
    for (const double first_factor : {1.5, 4.0}) {
      INFO(rules, " ", first_factor);
      Nightlies story(rules);
      const int first = story.Run(12, first_factor);
      const int second = story.Run(5, 6);
      story.Revert(first);
      story.Run(6, 6 / first_factor);
      CHECK(story.RegressionOf(first).state == TriageState::kRecovered);
      CHECK(story.RegressionOf(second).state == TriageState::kOpen);
      story.Run(3, 1);
      CHECK(story.RegressionOf(second).state == TriageState::kRecovered);
    }
  }
}

TEST_CASE("a regression stays open while a good part of it is left") {
  for (const std::string rules : kBothJudges) {
    for (const bool by_revert : {false, true}) {
      INFO(rules, " ", by_revert);
      Nightlies story(rules);
      const int other = story.Merge();
      const int culprit = story.Run(12, 4);
      if (by_revert) story.Revert(culprit);
      story.Run(4, 1.45);
      CHECK(story.RegressionOf(culprit).state == TriageState::kOpen);
      CHECK(story.world.Of(other).alarm);
    }
  }
}

TEST_CASE("one fall does not end two steps") {
  for (const std::string rules : kBothJudges) {
    INFO(rules);
    Nightlies story(rules);
    const int first = story.Run(12, 1.4);
    const int bystander = story.Merge();
    const int second = story.Run(12, 1.96);
    story.Revert(first);
    story.Revert(bystander);
    story.Run(4, 1.4);
    CHECK(story.RegressionOf(first).state == TriageState::kRecovered);
    CHECK(story.world.Of(second).alarm);
  }
}

TEST_CASE("a dead run or a lucky night is no fix") {
  World world;
  SUBCASE("a dead run") {
    world.Step({{"read_p99_ms", 100}}, {{"read_p99_ms", 150}});
    world.Push();
    world.Night({{"read_p99_ms", 0}});
  }
  SUBCASE("a lucky night") { world.Nights({1000, 700, 700, 700, 1000, 700}); }
  CHECK(world.Of(1).alarm);
}

TEST_CASE("a series that dies and stays dead has one regression") {
  World world("generic");
  std::vector<double> rps = SimulatedNoise(5).Around(std::vector<double>(28, 1000), 1);
  rps.resize(34, 0);
  for (size_t night = 0; night < rps.size(); ++night) {
    world.Merge(static_cast<int>(night) + 1);
    Results results = ResultsOf({{"rate", rps[night]}}, {.commit = world.Tip(), .time = world.now});
    results.series.at(0).direction = Direction::kHigher;
    world.Add(results);
  }
  REQUIRE(world.assessor().AllRegressions().size() == 1);
  CHECK(world.assessor().AllRegressions().front()->suspects == Prs(29));
}

TEST_CASE("two culprits of one window are both named, and both reverts are credited") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  for (const int pr : {1, 2, 3}) world.Merge(pr, fmt::format("Change {}", pr));
  world.Night({{"rps", 700}, {"rps", 700, kReads}});
  world.MergeRevert(4, 1);
  world.Night({{"rps", 1000}, {"rps", 700, kReads}});
  std::vector<PrNumber> suspects = Prs(1, 2);
  SUBCASE("by a second revert") { world.MergeRevert(5, 2); }
  SUBCASE("but a plain fix names nobody") {
    world.Merge(5);
    suspects = Prs(1, 2, 3);
  }
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  const Regression regression = *world.Of(1).regressions.at(0);
  CHECK(regression.suspects == suspects);
  CHECK(regression.recovery.value().fixed_by == Prs(4, 5));
}

TEST_CASE("after one good night has misled, a series must stay back") {
  World world;
  const auto state_after = [&](std::initializer_list<double> nights) {
    for (const double rps : nights) {
      world.Push();
      world.Night({{"rps", rps}});
    }
    return world.Of(1).regressions.at(0)->state;
  };
  world.Nights({1000, 830});
  CHECK(state_after({955}) == TriageState::kRecovered);
  CHECK(state_after({840}) == TriageState::kOpen);
  CHECK(state_after({960, 960}) == TriageState::kOpen);
  CHECK(state_after({960}) == TriageState::kRecovered);
  CHECK(state_after({840}) == TriageState::kRecovered);
}

}  // namespace
}  // namespace nightjar
