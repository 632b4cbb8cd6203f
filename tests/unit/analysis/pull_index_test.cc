#include "analysis/history/pull_index.h"

#include <doctest/doctest.h>

#include "analysis/history/pull_subjects.h"
#include "support/world.h"

namespace nightjar {
namespace {

int OtherCommitsOf(World& world, int pr) { return world.Of(pr).adjacent->windows.at(0).other_commits; }

TEST_CASE("a rebased PR owns as many commits as the forge says") {
  for (const auto& [count, others] : {std::pair<std::optional<int>, int>{std::nullopt, 2}, {2, 1}, {3, 0}, {50, 0}}) {
    World world;
    world.Night({{"rps", 1000}});
    world.Push();
    world.Push();
    PullRequest pull = world.PullAt(1, world.Push());
    pull.commit_count = count;
    world.Add(pull);
    world.Night({{"rps", 500}});
    CHECK(OtherCommitsOf(world, 1) == others);
    CHECK(world.Of(1).attribution == (others == 0 ? Attribution::kSole : Attribution::kJoint));
  }
}

TEST_CASE("a squashed PR owns one commit, however many it had") {
  World world;
  world.Night({{"rps", 1000}});
  world.Push();
  PullRequest pull = world.PullAt(1, world.Merge(1));
  pull.commit_count = 5;
  world.Add(pull);
  world.Night({{"rps", 1000}});
  CHECK(OtherCommitsOf(world, 1) == 1);
}

TEST_CASE("PRs that share a commit share its window and what the longer one owns") {
  for (const int longer : {1, 2}) {
    World world;
    world.Night({{"rps", 1000}});
    world.Push();
    world.Push();
    for (const int pr : {1, 2}) {
      PullRequest pull = world.PullAt(pr, world.Tip());
      pull.commit_count = pr == longer ? 2 : 1;
      world.Add(pull);
    }
    world.Night({{"rps", 500}});
    CHECK(world.Of(1).co_merged.Pulls() == Prs(2));
    CHECK(world.Of(2).attribution == Attribution::kJoint);
    CHECK(OtherCommitsOf(world, 1) == 0);
  }
}

TEST_CASE("a PR off the line takes the place of the commit that brought it in") {
  World world;
  PullRequest pull = world.PullAt(1, World::Id("on a feature branch"));
  pull.base = "feature";
  world.Add(pull);
  world.Night({{"rps", 1000}});
  CHECK_THROWS_AS(world.Of(1), NotFoundError);

  world.Push({}, {pull.merge_commit});
  world.Night({{"rps", 500}});
  CHECK(world.VerdictOf(1) == "regression");
  CHECK(OtherCommitsOf(world, 1) == 1);
}

TEST_CASE("a force-push unmaps its PRs and retires its baselines") {
  World world;
  const std::string kept = world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Night({{"rps", 100}});
  CHECK(world.VerdictOf(1) == "regression");

  world.ForcePushTo(kept);
  world.Merge(2);
  world.Night({{"rps", 1000}});
  CHECK(world.VerdictOf(1) == "unmapped");
  CHECK_HOLDS(world.CaveatsOf(1), "force-pushed");
  CHECK(world.RowOf(2).pre == 1000);
  CHECK(world.Of(2).co_merged.Pulls().empty());

  world.facts().SetUnfetched({PrNumber(1)});
  CHECK(world.VerdictOf(1) == "pending");
}

TEST_CASE("an open PR has no place, and no part in the nightlies' verdicts, until it is merged") {
  World world;
  world.Night({{"rps", 1000}});
  PullRequest pull = world.PullAt(1, world.Push());
  pull.merged_at.reset();
  world.Add(pull);
  world.Merge(2);
  world.Night({{"rps", 500}});
  CHECK(world.Of(1).verdict == Verdict::kPending);
  CHECK(world.Of(2).co_merged.Pulls().empty());
  CHECK(world.snapshot().pulls().Merged().size() == 1);
  pull.merged_at = world.now;
  world.Add(pull);
  CHECK(world.Of(2).co_merged.Pulls() == Prs(1));
}

TEST_CASE("the PR number in a subject") {
  CHECK(PullNumberIn("Fix it (#12)") == PrNumber(12));
  CHECK(PullNumberIn("Revert \"Fix it (#12)\" (#13)") == PrNumber(13));
  CHECK(PullNumberIn("Merge pull request #14 from fork/branch") == PrNumber(14));
  CHECK(PullNumberIn("Merge pull request 'Undo (#3)' (#15) from undo into main") == PrNumber(15));
  for (const char* subject :
       {"", ")", "Revert \"Fix it (#12)\"", "See #12", "Fix (#0)", "Fix (#1x)", "Fix (#99999999999)"}) {
    CHECK_FALSE(PullNumberIn(subject));
  }
}

TEST_CASE("PRs are read from subjects, but not from those inside another PR") {
  CommitLine line;
  line.Apply({true,
              {{{World::Id("a"), 10, "Faster reads (#1)"}},
               {{World::Id("b"), 20, "Merge pull request #2 from fork/fix/log", "Mend the log", true},
                {{World::Id("c"), 15, "Mend it (#99)"}}},
               {{World::Id("d"), 30, "Merge pull request 'Less memory' (#3) from slim into main", "", true}}}});
  std::vector<std::string> found;
  for (const PullRequest& pull : PullsFromSubjects(line)) {
    found.push_back(fmt::format("{}|{}|{}", pull.number, pull.title, pull.head_branch));
  }
  CHECK(Joined(found) == "1|Faster reads|\n2|Mend the log|fix/log\n3|Less memory|slim");
}

}  // namespace
}  // namespace nightjar
