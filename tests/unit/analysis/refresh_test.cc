#include <doctest/doctest.h>

#include <optional>
#include <string>

#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("a run that names no PR reopens only the PRs whose head run it can be") {
  World world;
  const std::string old_merge = world.Push();
  PullRequest old_pull = world.PullAt(100, old_merge);
  old_pull.head_branch = "topic-40";
  world.Add(old_pull);
  world.Nights(std::vector<double>(41, 1000));
  const Place place = world.Of(40).pull->place();
  const auto touched_by = [&](const std::string& commit, const std::string& branch, int days) {
    world.facts().AddResults(ResultsOf({{"rps", 1000}}, {commit, world.now + days * kSecondsPerDay, "", branch}), true);
    world.snapshot();
    return world.changed_from;
  };
  const auto by_branch = touched_by(World::Id("an earlier push"), "topic-40", -2);
  CHECK(by_branch > world.PlaceOf(old_merge));
  CHECK(by_branch <= place);
  CHECK(touched_by(World::Id("after the merge"), "topic-40", 100) == std::nullopt);
  CHECK(touched_by(World::HeadOf(40).substr(0, 8), "", 200) == by_branch);

  PullRequest renamed = world.PullAt(40, world.CommitAt(place.value()));
  renamed.head_branch = "renamed";
  world.Add(renamed);
  world.snapshot();
  CHECK(touched_by(World::HeadOf(40), "renamed", 300) == by_branch);
}

}  // namespace
}  // namespace nightjar
