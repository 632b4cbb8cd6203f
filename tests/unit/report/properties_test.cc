#include <doctest/doctest.h>

#include <cstdlib>
#include <functional>
#include <random>

#include "report/answers/json.h"
#include "report/asking.h"

namespace nightjar {
namespace {

// Short reaches and histories, so that a story of 30 nights has PRs that a new fact must leave alone.
const std::string kShortRules = R"(
adjacent = {max_gap = 3, await_nightlies = 3}
[[confounds]]
pr = 9
metrics = ["rps"]
)";

class RandomStory {
 public:
  explicit RandomStory(unsigned seed)
      : random(seed),
        rules(seed % 2 == 0 ? "extends = 'keeper'" + kShortRules : "counters.KeeperCommitsFailed = {}" + kShortRules),
        world(rules) {
    const unsigned fault_pct = seed % 3 == 0 ? 8 : 45;
    for (int night = 0; night < 30; ++night) {
      for (unsigned changes = random() % 3; changes > 0; --changes) Change();
      if (Chance(15)) level_ *= Chance(50) ? 0.8 : 1.2;
      const std::string& commit = Chance(12) ? world.steps[random() % world.steps.size()].commit.id : world.Tip();
      const bool fault = Chance(fault_pct);
      world.Night(Measure(fault ? kMixFault : kMix), commit);
      if (Chance(60)) world.Night(Measure(fault ? "read-fault" : kRead), commit.substr(0, 9));
    }
  }

  bool Chance(unsigned percent) { return random() % 100 < percent; }

  std::mt19937 random;
  std::string rules;
  World world;

 private:
  Measurements Measure(std::string_view scenario) {
    const auto near = [&](double value) { return value * (0.98 + static_cast<double>(random() % 400) / 10'000); };
    Measurements values = {{"rps", near(level_), scenario},
                           {"peak_mem_gb", near(1e4 / level_), scenario},
                           {kDataSize, near(Chance(70) ? 100 : 120), scenario},
                           {kCommitsFailed, Chance(4) ? 3.0 : 0.0, scenario}};
    std::erase_if(values, [&](const Measured&) { return Chance(6); });
    return values;
  }

  void Change() {
    if (Chance(12)) return void(world.Push());
    const int pr = static_cast<int>(world.pulls.size()) + 1;
    if (Chance(80)) {
      world.Merge(pr);
    } else {
      const std::string side = World::Id(fmt::format("side {}", pr));
      const bool off_line = Chance(30);
      if (off_line) world.Push({}, {side});
      PullRequest pull = world.PullAt(pr, off_line ? side : Chance(50) ? world.Tip() : world.Push());
      pull.commit_count = 1 + random() % 3;
      world.Add(pull);
    }
    if (Chance(60)) {
      world.BranchRun(pr, Measure(kMix), -static_cast<int>(random() % 12),
                      Chance(15) ? World::Id(fmt::format("stale {}", pr)) : "");
    }
    if (Chance(20)) {
      world.Add(ResultsOf(Measure(kMix), {World::HeadOf(pr).substr(0, 8), world.now, "", fmt::format("topic-{}", pr)}));
    }
  }

  double level_ = 1000;
};

unsigned SeedCount() {
  const char* wanted = std::getenv("NIGHTJAR_SEEDS");
  return wanted == nullptr ? 4 : std::stoul(wanted);
}

std::string JsonOf(const Project& project, const PullVerdict& result, Detail detail) {
  std::string out;
  ReportJson(out, project).WritePull(result, detail);
  return out;
}

// What the service would publish for each PR that has a place.
std::map<int, std::string> Published(Verdicts& verdicts) {
  std::map<int, std::string> texts;
  const Project& project = verdicts.project();
  for (const PlacedPull* pull : project.pulls().Between(-1, project.line().Size())) {
    texts[pull->number] = JsonOf(project, verdicts.For(*pull, Detail::kSummary), Detail::kSummary) +
                          RenderComment(ReportContextOn(verdicts), verdicts.For(*pull, Detail::kFull));
  }
  return texts;
}

using Arrival = std::function<void(Project&)>;

// Each fact comes near its turn, or at any time, and some come twice. Only the line keeps its order.
std::vector<Arrival> Arrivals(RandomStory& story) {
  const World& world = story.world;
  std::multimap<size_t, Arrival> by_turn;
  const auto add = [&](size_t index, size_t count, const Arrival& arrival) {
    do {
      by_turn.emplace(story.Chance(15) ? story.random() % 1300 : index * 1000 / count + story.random() % 50, arrival);
    } while (story.Chance(10));
  };
  for (size_t i = 0; i < world.steps.size(); ++i) {
    by_turn.emplace(i * 1000 / world.steps.size(), [&world, i](Project& project) {
      project.Advance({i == 0, {world.steps[i]}});
    });
  }
  for (size_t i = 0; i < world.pulls.size(); ++i) {
    add(i, world.pulls.size(), [&world, i](Project& project) { project.AddPull(world.pulls[i]); });
  }
  for (size_t i = 0; i < world.uploads.size(); ++i) {
    add(i, world.uploads.size(), [&world, i](Project& project) { project.AddResults(world.uploads[i]); });
  }
  std::vector<Arrival> arrivals;
  arrivals.reserve(by_turn.size());
  for (auto& entry : by_turn) arrivals.push_back(std::move(entry.second));
  return arrivals;
}

TEST_CASE("the order and batching of arrival change nothing, and Refresh names every PR that changes") {
  int spared = 0;
  for (unsigned seed = 0; seed < SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed);
    Project project(RulesFrom(story.rules), "master");
    Verdicts kept(project);
    std::map<int, std::string> before;
    const std::vector<Arrival> arrivals = Arrivals(story);
    for (size_t i = 0; i < arrivals.size(); ++i) {
      arrivals[i](project);
      // Small batches come last, when there is most to leave alone.
      if (i + 8 < arrivals.size() && !story.Chance(4)) continue;
      const int from = project.Refresh().value_or(project.line().Size());
      kept.ForgetFrom(from);
      std::map<int, std::string> after = Published(kept);
      for (const auto& [pr, text] : after) {
        if (project.pulls().Find(pr)->location.place >= from) continue;
        ++spared;
        REQUIRE(text == before[pr]);
      }
      before = std::move(after);
    }
    // The story's own project took its facts in order, and in one batch.
    for (const auto& [pr, text] : Published(story.world.verdicts())) REQUIRE(text == before[pr]);
    for (const auto answer : {AnswerVerdicts, AnswerRange, AnswerNightly, AnswerRegressions, AnswerNoise}) {
      const auto ask = [&](Verdicts& verdicts) {
        return Ask(verdicts, answer, {{"from", "2026-05-10"}}, Format::kJson);
      };
      REQUIRE(ask(kept) == ask(story.world.verdicts()));
    }
  }
  CHECK(spared > 0);
}

TEST_CASE("a non-zero counter in the first nightly that contains a PR always gives failure") {
  for (unsigned seed = 0; seed < 4 * SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed);
    World& world = story.world;
    const std::vector<Nightly> nightlies = world.project().timeline().Nightlies();
    const PlacedPull* pull = world.project().pulls().Between(-1, nightlies.back().place)[seed % 8];
    const int place = nightlies[world.project().timeline().CountBefore(pull->location.place)].place;
    world.project().Acknowledge({.pr = pull->number, .covers_all = true});
    for (const double count : {0, 1, 0}) {
      world.Night({{kCommitsFailed, count, story.Chance(50) ? kMix : "new-fault"}}, world.project().CommitAt(place));
    }
    CHECK(world.VerdictOf(pull->number) == "failure");
    CHECK(
        Ask(world.verdicts(), AnswerRange, {{"from", "2026-05-01"}}, Format::kJson).starts_with(R"({"gate":"block")"));
  }
}

TEST_CASE("co-merging is symmetric, and a summary agrees with the full detail") {
  for (unsigned seed = 0; seed < 4 * SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed);
    World& world = story.world;
    std::map<int, Numbers> co_merged;
    for (const PullRequest& pull : world.pulls) {
      const PullVerdict summary = world.verdicts().For(pull.number, Detail::kSummary);
      CHECK(JsonOf(world.project(), summary, Detail::kSummary) ==
            JsonOf(world.project(), world.Of(pull.number), Detail::kSummary));
      co_merged[pull.number] = summary.co_merged;
    }
    for (const auto& [pr, others] : co_merged) {
      for (const int other : others) CHECK(std::count(co_merged[other].begin(), co_merged[other].end(), pr) == 1);
    }
  }
}

}  // namespace
}  // namespace nightjar
