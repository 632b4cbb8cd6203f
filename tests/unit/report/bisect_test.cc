#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "report/asking.h"

namespace nightjar {
namespace {

std::string BisectText(World& world, Format format = Format::kMarkdown) {
  return Ask(world.assessor(), AnswerBisect, {{"pr", "1"}}, format);
}

TEST_CASE("bisect asks for a rerun of an unconfirmed finding, until that has come") {
  World world;
  world.Step({{"rps", 1000}}, {{"rps", 700}});
  CHECK_HOLDS(BisectText(world),
              fmt::format("measure `{}` again at both `{}` and `{}`, and", kMix, world.CommitAt(0), world.CommitAt(1)));
  CHECK_LACKS(BisectText(world), "Nothing to measure");
  const auto json = nlohmann::json::parse(BisectText(world, Format::kJson));
  CHECK(json["next"].is_null());
  CHECK(json["reruns"].at(0) ==
        nlohmann::json{{"pre_commit", world.CommitAt(0)}, {"post_commit", world.CommitAt(1)}, {"scenarios", {kMix}}});

  world.Night({{"rps", 1000}}, world.CommitAt(0));
  world.Night({{"rps", 700}});
  CHECK_HOLDS(BisectText(world), "Nothing to measure");
  CHECK(nlohmann::json::parse(BisectText(world, Format::kJson))["reruns"].empty());
}

TEST_CASE("bisect says when a commit is to be measured again") {
  World world;
  for (int night = 0; night < 12; ++night) world.Night({{"rps", night % 2 == 0 ? 1010.0 : 990}}, world.Push());
  const std::string first = world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 700}});
  CHECK_FALSE(nlohmann::json::parse(BisectText(world, Format::kJson))["next"].contains("runs_so_far"));
  world.Night({{"rps", 850}}, first);
  const auto next = nlohmann::json::parse(BisectText(world, Format::kJson))["next"];
  CHECK(next["commit"] == first);
  CHECK(next["runs_so_far"] == 1);
  CHECK_HOLDS(BisectText(world), "could be noise, so it needs one more run.");
  CHECK_HOLDS(CommentOn(world, 2), "could be noise, so it needs one more run.");
}

}  // namespace
}  // namespace nightjar
