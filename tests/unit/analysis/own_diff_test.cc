#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

bool IsInertPull(World& world, int pr) {
  const Snapshot& snapshot = world.snapshot();
  return snapshot.IsInert(snapshot.PathsOf(*snapshot.pulls().Find(PrNumber(pr))));
}

TEST_CASE("all rules take documentation, licences and templates for inert, and no source file") {
  for (const char* source : {"keeper", "generic", "extends = 'keeper'", "judge = 'bands'"}) {
    const Rules rules = RulesFrom(source);
    CHECK(rules.max_alarmed == 5);
    CHECK(rules.AreInert({"README.md", "a/b.rst", "docs/a.svg", "doc/conf.py", "LICENSE", "vendor/x/LICENSE-MIT",
                          "LICENCE.txt", "COPYING.LESSER", "a/NOTICE", ".github/ISSUE_TEMPLATE/bug.yml"}));
    for (const char* path : {"CMakeLists.txt", "requirements.txt", "src/license_check.cc", "src/docs/x.c", "docker/run",
                             "LICENSE_server.cc", "irc/NOTICE.cpp", ".github/workflows/bench.yml"}) {
      CHECK_MESSAGE(!rules.AreInert({"README.md", path}), path);
    }
    CHECK_FALSE(rules.AreInert({}));
  }
}

TEST_CASE("a user's rules say which paths are inert") {
  const Rules own = RulesFrom("suspects = {inert_paths = ['site/'], max_alarmed = 2}");
  CHECK(own.max_alarmed == 2);
  CHECK(own.AreInert({"site/a.js"}));
  CHECK_FALSE(own.AreInert({"README.md"}));
  const Rules narrow = RulesFrom("comment_paths = ['src/']");
  CHECK(narrow.AreInert({"tools/a.c"}));
  CHECK_FALSE(narrow.AreInert({"tools/a.c", "src/a.c"}));
  CHECK_HOLDS(RefusalOf([] { RulesFrom("suspects.max_alarmed = -1"); }), "suspects.max_alarmed");
}

TEST_CASE("a rebased PR is not cleared by its last commit alone") {
  for (const auto& [count, inert] : {std::pair<std::optional<int>, bool>{std::nullopt, false}, {2, false}, {1, true}}) {
    World world;
    world.Push({"src/a.c"});
    PullRequest pull = world.PullAt(1, world.Push({"README.md"}));
    pull.commit_count = count;
    world.Add(pull);
    CHECK(IsInertPull(world, 1) == inert);
    CHECK(world.snapshot().pulls().OtherCommitsBetween(Place(0), Place(2)) == (count == 2 ? Places() : Places(1)));
  }
}

TEST_CASE("a PR's diff stops at the PR before it") {
  for (const std::optional<int> count : {std::optional<int>(), std::optional(5)}) {
    World world;
    world.Add(world.PullAt(1, world.Push({"src/a.c"})));
    PullRequest pull = world.PullAt(2, world.Push({"README.md"}));
    pull.commit_count = count;
    world.Add(pull);
    CHECK(IsInertPull(world, 2));
  }
}

}  // namespace
}  // namespace nightjar
