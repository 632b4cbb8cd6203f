#include "analysis/regress/rerun.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

std::vector<WindowRerun> RerunsOf(World& world, int pr) {
  return SuggestReruns(world.snapshot(), *world.Of(pr).adjacent);
}

TEST_CASE("a rerun has both ends of the window, and the scenarios in doubt, worst first") {
  World world;
  world.Step({{"rps", 1000}, {"rps", 1000, kReads}, {"rps", 1000, "still-no-fault"}},
             {{"rps", 900}, {"rps", 500, kReads}, {"rps", 1000, "still-no-fault"}});
  const std::vector<WindowRerun> reruns = RerunsOf(world, 1);
  REQUIRE(reruns.size() == 1);
  CHECK(reruns[0].pre == Place(0));
  CHECK(reruns[0].post == Place(1));
  CHECK(Joined(reruns[0].scenarios) == "read-no-fault\nprod-mix-no-fault");
}

TEST_CASE("what ends the wish for a rerun") {
  for (const double rps : {900, 500}) {
    for (const std::string_view event : {"confirmed", "recovered", "acknowledged", "rerun"}) {
      INFO(fmt::format("{} at {}", event, rps));
      World world;
      world.Step({{"rps", 1000}}, {{"rps", rps}});
      if (event == "rerun") world.Night({{"rps", rps}});
      CHECK(RerunsOf(world, 1).size() == 1);
      if (event == "acknowledged") {
        world.Acknowledge(1);
      } else if (event == "rerun") {
        world.Night({{"rps", 1000}}, world.CommitAt(0));
      } else {
        world.Night({{"rps", event == "confirmed" ? rps : 1000}}, world.Push());
      }
      CHECK(RerunsOf(world, 1).empty());
    }
  }
}

TEST_CASE("repetitions, and runs of pre from before post, are no rerun") {
  World world;
  world.Night({{"rps", 1000}});
  world.Step({{"rps", 1000}, {"rps", 1001}}, {{"rps", 700}, {"rps", 701}});
  world.Night({{"rps", 700}});
  CHECK(RerunsOf(world, 1).size() == 1);
}

TEST_CASE("a known confound needs no rerun") {
  World world("extends = 'keeper'\n[[confounds]]\npr = 1");
  CHECK(world.Step({{"rps", 1000}}, {{"rps", 500}}).verdict == Verdict::kWatch);
  CHECK(RerunsOf(world, 1).empty());
}

}  // namespace
}  // namespace nightjar
