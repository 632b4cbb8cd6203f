#include <doctest/doctest.h>

#include <functional>
#include <thread>

#include "report/answers/json.h"
#include "report/asking.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

std::string JsonOf(const Snapshot& snapshot, const Assessment& assessment, Detail detail) {
  std::string out;
  ReportJson(out, snapshot).WritePull(assessment, detail);
  return out;
}

using Texts = std::map<PrNumber, std::string>;

// What the service would publish for each PR that has a place.
Texts Published(Assessor assessor) {
  Texts texts;
  const Snapshot& snapshot = assessor.snapshot();
  for (const PlacedPull* pull : snapshot.pulls().Between(std::nullopt, snapshot.line().End())) {
    texts[pull->number] = JsonOf(snapshot, assessor.Assess(*pull, Detail::kSummary), Detail::kSummary) +
                          RenderComment(ReportContextOn(assessor), assessor.Assess(*pull, Detail::kFull));
  }
  return texts;
}

// The PRs that a regression holds or credits, each with all that is said of those regressions. A fix may come at any
// time, so the service follows these by itself.
Texts InRegressions(Assessor assessor) {
  Texts texts;
  for (const auto& regression : assessor.AllRegressions()) {
    std::string text;
    ReportJson(text, assessor.snapshot()).WriteRegression(*regression);
    for (const PrNumber pr : regression->suspects) texts[pr] += text;
    for (const ClearedPull& cleared : regression->cleared) texts[cleared.pr] += text;
    if (!regression->recovery) continue;
    for (const PrNumber pr : regression->recovery->fixed_by) texts[pr] += text;
  }
  return texts;
}

using Arrival = std::function<void(History&)>;

// A copy of an upload with wrong values, as its own run. Some are of a commit that nothing else measures.
Results WrongRun(RandomStory& story, Results results, const std::string& digest) {
  Run& run = results.runs.at(0);
  run.id = run.digest = digest;
  if (story.Chance(50)) run.commit = story.world.steps[story.random() % story.world.steps.size()].commit.id;
  for (Sample& sample : run.samples) sample.value = sample.value * 3 + 1;
  return results;
}

// Each fact comes near its turn, or at any time, and some come twice. Only the line keeps its order.
// Wrong runs come too, and are retracted later.
std::vector<Arrival> Arrivals(RandomStory& story) {
  const World& world = story.world;
  std::multimap<size_t, Arrival> by_turn;
  const auto add = [&](size_t index, size_t count, const Arrival& arrival) {
    do {
      by_turn.emplace(story.Chance(15) ? story.random() % 1300 : index * 1000 / count + story.random() % 50, arrival);
    } while (story.Chance(10));
  };
  for (size_t i = 0; i < world.steps.size(); ++i) {
    by_turn.emplace(i * 1000 / world.steps.size(), [&world, i](History& history) {
      history.Advance(0, {i == 0, {world.steps[i]}});
    });
  }
  for (size_t i = 0; i < world.pulls.size(); ++i) {
    add(i, world.pulls.size(), [&world, i](History& history) { history.AddPull(world.pulls[i]); });
  }
  for (size_t i = 0; i < world.uploads.size(); ++i) {
    add(i, world.uploads.size(), [&world, i](History& history) { history.AddResults(world.uploads[i]); });
    if (!story.Chance(15)) continue;
    const std::string digest = fmt::format("wrong {}", i);
    const size_t turn = i * 1000 / world.uploads.size();
    by_turn.emplace(
        turn, [wrong = WrongRun(story, world.uploads[i], digest)](History& history) { history.AddResults(wrong); });
    by_turn.emplace(turn + story.random() % 600, [digest](History& history) { history.WithdrawRuns({digest}); });
  }
  std::vector<Arrival> arrivals;
  arrivals.reserve(by_turn.size());
  for (auto& entry : by_turn) arrivals.push_back(std::move(entry.second));
  return arrivals;
}

TEST_CASE(
    "the order of arrival and retracted runs change nothing, and Publish or a regression names every PR that changes") {
  int spared = 0;
  for (unsigned seed = 0; seed < SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed, /*on_testbeds=*/seed % 4 >= 2);
    Project project(RulesFrom(story.rules), {"master"});
    BranchView view;
    Texts before;
    Texts regressions_before;
    const std::vector<Arrival> arrivals = Arrivals(story);
    for (size_t i = 0; i < arrivals.size(); ++i) {
      arrivals[i](project.history());
      // Small batches come last, when there is most to leave alone.
      if (i + 8 < arrivals.size() && !story.Chance(4)) continue;
      const Project::Revision revision = project.Publish().front();
      view = revision.view;
      Texts after = Published(Assessor(view));
      Texts regressions = InRegressions(Assessor(view));
      for (const auto& [pr, text] : after) {
        if (regressions[pr] != regressions_before[pr]) continue;
        if (revision.changed_from && view.snapshot->pulls().Find(pr)->place() >= revision.changed_from) continue;
        ++spared;
        REQUIRE(text == before[pr]);
      }
      before = std::move(after);
      regressions_before = std::move(regressions);
    }
    // The story's own project took its facts in order, and in one batch.
    for (const auto& [pr, text] : Published(story.world.assessor())) REQUIRE(text == before[pr]);
    Assessor kept(view);
    for (const auto answer : {AnswerVerdicts, AnswerRange, AnswerNightly, AnswerRegressions, AnswerNoise}) {
      const auto ask = [&](Assessor& assessor) {
        return Ask(assessor, answer, {{"from", "2026-05-10"}}, Format::kJson);
      };
      REQUIRE(ask(kept) == ask(story.world.assessor()));
    }
  }
  CHECK(spared > 0);
}

TEST_CASE("readers of a snapshot see no trace of what the writer does meanwhile") {
  RandomStory story(1);
  Project project(RulesFrom(story.rules), {"master"});
  const std::vector<Arrival> arrivals = Arrivals(story);
  constexpr size_t kReaders = 4;
  std::array<Texts, kReaders> expected, read;
  {
    std::vector<std::jthread> readers;
    for (size_t i = 0; i < arrivals.size(); ++i) {
      arrivals[i](project.history());
      const BranchView view = project.Publish().front().view;
      if (i != (readers.size() + 1) * arrivals.size() / (kReaders + 1)) continue;
      // With a cache of its own, so that the reader still has to fill the shared one.
      expected.at(readers.size()) = Published(Assessor({view.snapshot, view.judge, std::make_shared<GapCache>()}));
      readers.emplace_back([view, &texts = read.at(readers.size())] { texts = Published(Assessor(view)); });
    }
  }
  CHECK_FALSE(expected.back().empty());
  CHECK(read == expected);
}

TEST_CASE("a non-zero counter in the first nightly that contains a PR always gives failure") {
  for (unsigned seed = 0; seed < 4 * SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed);
    World& world = story.world;
    const Timeline& timeline = world.snapshot().timeline();
    const PlacedPull* pull =
        world.snapshot().pulls().Between(std::nullopt, timeline.Nightlies().back().place)[seed % 8];
    const Place place = timeline.At(timeline.IndexFrom(pull->place())).place;
    world.facts().Acknowledge({.pr = pull->number, .covers_all = true});
    for (const double count : {0, 1, 0}) {
      world.Night({{kCommitsFailed, count, story.Chance(50) ? kMix : "new-fault"}}, world.snapshot().CommitAt(place));
    }
    CHECK(world.VerdictOf(pull->number.value()) == "failure");
    CHECK(
        Ask(world.assessor(), AnswerRange, {{"from", "2026-05-01"}}, Format::kJson).starts_with(R"({"gate":"block")"));
  }
}

TEST_CASE("co-merging is symmetric, and a summary agrees with the full detail") {
  for (unsigned seed = 0; seed < 4 * SeedCount(); ++seed) {
    INFO("seed ", seed);
    RandomStory story(seed);
    World& world = story.world;
    std::map<PrNumber, std::vector<PrNumber>> co_merged;
    for (const PullRequest& pull : world.pulls) {
      const Assessment summary = world.Of(pull.number.value(), Detail::kSummary);
      CHECK(JsonOf(world.snapshot(), summary, Detail::kSummary) ==
            JsonOf(world.snapshot(), world.Of(pull.number.value()), Detail::kSummary));
      co_merged[pull.number] = summary.co_merged.Pulls();
    }
    for (const auto& [pr, others] : co_merged) {
      for (const PrNumber other : others) CHECK(std::count(co_merged[other].begin(), co_merged[other].end(), pr) == 1);
    }
  }
}

}  // namespace
}  // namespace nightjar
