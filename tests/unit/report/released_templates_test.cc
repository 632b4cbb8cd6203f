#include <doctest/doctest.h>

#include "base/file.h"
#include "report/asking.h"
#include "support/random_story.h"

namespace nightjar {
namespace {

std::string LineWith(const std::string& text, std::string_view start) {
  const size_t from = text.find(start);
  return from == std::string::npos ? "" : text.substr(from, text.find('\n', from) - from);
}

// These are the ones that worked the advice out for themselves. A user may have copied any of them, or all.
std::vector<Templates> ReleasedCopies() {
  std::vector<Templates> copies;
  std::map<std::string, std::string> all;
  for (const std::string name : {"part-headline.md", "part-next.md", "part-next-failure.md", "part-next-flagged.md"}) {
    all[name] = ReadFile(NIGHTJAR_TESTS_DIR "/fixtures/release-0.1/" + name);
    copies.emplace_back(std::map{std::pair(name, all[name])});
  }
  copies.emplace_back(all);
  return copies;
}

TEST_CASE("templates that were copied from release 0.1 give the same headline and advice") {
  const std::vector<Templates> copies = ReleasedCopies();
  for (unsigned seed = 0; seed < SeedCount(); ++seed) {
    RandomStory story(seed);
    World& world = story.world;
    for (const PullRequest& pull : world.pulls) {
      INFO("seed ", seed, ", PR ", pull.number);
      const Assessment assessment = world.Of(pull.number.value());
      const std::string expected = RenderComment({world.assessor(), BuiltInTemplates()}, assessment);
      for (const Templates& copy : copies) {
        const std::string comment = RenderComment({world.assessor(), copy}, assessment);
        CHECK(LineWith(comment, "### ") == LineWith(expected, "### "));
        CHECK(LineWith(comment, "**Next:**") == LineWith(expected, "**Next:**"));
      }
    }
  }
}

}  // namespace
}  // namespace nightjar
