#include <doctest/doctest.h>

#include <deque>

#include "base/checkpoint.h"
#include "report/asking.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

struct Stopped {};

std::map<std::string, std::string> QueryFor(World& world) {
  const auto& nightlies = world.snapshot().timeline().Nightlies();
  return {{"from", "2000-01-01"},
          {"metric", "rps"},
          {"at", "2026-05-20"},
          {"pr", "5"},
          {"a", world.snapshot().CommitAt(nightlies.front().place)},
          {"b", world.snapshot().CommitAt(nightlies.back().place)}};
}

TEST_CASE("each question of the API can be stopped at any checkpoint, and that spoils no later answer") {
  for (const Question& question : Questions()) {
    if (question.route.empty()) continue;
    CAPTURE(question.route);
    // Under the learned judge, which keeps the most between questions.
    RandomStory untouched(1), stopped(1);
    auto query = QueryFor(untouched.world);
    if (question.route == "explain") query["scenario"] = kMix;
    const std::string expected = Ask(untouched.world.assessor(), question.answer, query, Format::kJson);
    int stops = 0;
    for (int allowed = 0;; allowed += 1 + allowed / 2) {
      Assessor assessor = stopped.world.assessor();
      int passed = 0;
      const CheckpointScope scope([&](size_t) {
        if (++passed > allowed) throw Stopped();
      });
      try {
        // Outside CHECK, which would catch the exception.
        const std::string answer = Ask(assessor, question.answer, query, Format::kJson);
        CHECK(answer == expected);
        break;
      } catch (const Stopped&) {
        ++stops;
      }
    }
    CHECK(stops > 0);
  }
}

TEST_CASE("no format writes much between two checkpoints, and markdown says what it keeps") {
  std::deque<std::string> names;
  Measurements suite;
  for (int i = 0; i < 500; ++i) suite.push_back({"rps", 1000, names.emplace_back(fmt::format("suite/{}", i))});
  World world;
  world.Step(suite, suite);
  for (const Format format : {Format::kJson, Format::kTsv, Format::kMarkdown}) {
    AnswerContext context{ReportContextOn(world.assessor()), {}, format, {QueryFor(world)}};
    size_t counted = 0;
    size_t kept = 0;
    const CheckpointScope scope([&](size_t kept_bytes) {
      counted = context.out.size();
      kept += kept_bytes;
    });
    AnswerDiff(context);
    CHECK(context.out.size() > 10'000);
    CHECK(counted + kept + 1000 > context.out.size());
  }
}

}  // namespace
}  // namespace nightjar
