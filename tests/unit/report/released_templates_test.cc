#include <doctest/doctest.h>

#include <set>

#include "base/file.h"
#include "report/asking.h"
#include "report/present/tone.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

std::string LineWith(const std::string& text, std::string_view start) {
  const size_t from = text.find(start);
  return from == std::string::npos ? "" : text.substr(from, text.find('\n', from) - from);
}

// These are the ones that laid a comment out, and worked its advice out for themselves. A user may have copied any of
// them, or all.
std::vector<Templates> ReleasedCopies() {
  std::vector<Templates> copies;
  std::map<std::string, std::string> all;
  for (const std::string name :
       {"comment.md", "part-headline.md", "part-next.md", "part-next-failure.md", "part-next-flagged.md"}) {
    all[name] = ReadFile(NIGHTJAR_TESTS_DIR "/fixtures/release-0.1/" + name);
    copies.emplace_back(std::map{std::pair(name, all[name])});
  }
  copies.emplace_back(all);
  return copies;
}

// Where the built-in advice has the released words.
bool IsWordedAsReleased(const Assessment& assessment) {
  static const std::set<NextStep> kSteps = {
      NextStep::kAwaitNightly,    NextStep::kNoBaseline,        NextStep::kReadOwnRunLogs,
      NextStep::kReadNightlyLogs, NextStep::kSearchNightlyLogs, NextStep::kMendEarlierChange,
      NextStep::kHarnessChanged,  NextStep::kConfirmExpected,   NextStep::kLookAtOthers,
      NextStep::kWatchMachine,    NextStep::kNothingUrgent,     NextStep::kProbablyNotYours};
  return kSteps.contains(assessment.next_step) && !assessment.harness_suspected;
}

void CheckCopy(const Assessment& assessment, const std::string& comment, const std::string& expected) {
  INFO(comment);
  if (!assessment.alarm) {
    CHECK_LACKS(comment, "🔴");
    CHECK_LACKS(comment, "Fix or revert");
  }
  CHECK_LACKS(comment, "**Next:** \n");
  if (assessment.verdict == Verdict::kRegression) CHECK_HOLDS(comment, "Performance regression");
  if (assessment.next_step == NextStep::kFixOrRevert && assessment.blame != Blame::kJoint) {
    CHECK_HOLDS(comment, "Fix or revert it");
  }
  if (!IsCalm(assessment) && !IsAmongSuspects(assessment) && assessment.zero_again == nullptr) {
    CHECK(LineWith(comment, "### ") == LineWith(expected, "### "));
  }
  if (IsWordedAsReleased(assessment)) CHECK(LineWith(comment, "**Next:**") == LineWith(expected, "**Next:**"));
}

TEST_CASE("templates that were copied from release 0.1 keep their headline and advice, and are red only for an alarm") {
  const std::vector<Templates> copies = ReleasedCopies();
  for (unsigned seed = 0; seed < SeedCount(); ++seed) {
    RandomStory story(seed);
    World& world = story.world;
    for (const PullRequest& pull : world.pulls) {
      INFO("seed ", seed, ", PR ", pull.number);
      const Assessment assessment = world.Of(pull.number.value());
      const std::string expected = RenderComment({world.assessor(), BuiltInTemplates()}, assessment);
      for (const Templates& copy : copies) {
        CheckCopy(assessment, RenderComment({world.assessor(), copy}, assessment), expected);
      }
    }
  }
}

}  // namespace
}  // namespace nightjar
