#include <doctest/doctest.h>

#include <random>

#include "model/revert_clues.h"
#include "support/world.h"

namespace nightjar {
namespace {

std::optional<Revert> RevertOfPull(World& world, int pr) { return world.snapshot().RevertOf(PrNumber(pr)); }

std::vector<Place> RelandedAtTip(World& world) {
  const Place tip = world.PlaceOf(world.Tip());
  return world.snapshot().RelandedBetween(tip - 1, tip);
}

TEST_CASE("the PRs that a text says it reverts") {
  const auto named = [](std::string_view text) { return ReadRevertClues(text, "Acme/Keeper").pulls; };
  CHECK(named("Reverts acme/keeper#12") == Prs(12));
  CHECK(named("It was slow.\r\n\r\nThis reverts #12, #13 and #14. See #15") == Prs(12, 13, 14));
  CHECK(named("Revert PR #12 because of #13") == Prs(12));
  for (const char* text : {"Reverts other/library#12", "<li>Reverts #12</li>", "Reverts part of #12", "Reverts #0",
                           "Reverts #12 partially", "Nothing reverts #12", "Reverts #", "Reverts #99999999999"}) {
    CHECK_MESSAGE(named(text).empty(), text);
  }
}

TEST_CASE("a revert is known by a title, a body or a branch") {
  World world;
  world.Merge(1, "Say \"hi\"");
  world.Merge(2, "Say \"hi\"");
  PullRequest pull = world.PullAt(3, world.Push(), "Revert it");
  int reverted = 1;
  SUBCASE("a number in quotes") { pull.title = R"x(Revert "Say "hi" (#1)")x"; }
  SUBCASE("a number as the title") { pull.title = "Revert #1"; }
  SUBCASE("a branch") { pull.head_branch = "revert-1-topic-1"; }
  SUBCASE("a body, which outranks the title") {
    pull.title = R"(Revert "Say "hi"")";
    pull.reverts = Prs(1);
  }
  SUBCASE("a bare title names the latest") {
    pull.title = R"([1.2] Revert "Say "hi"")";
    reverted = 2;
  }
  world.Add(pull);
  world.Merge(4, "Say \"hi\"");
  for (const int pr : {1, 2, 3, 4}) {
    CHECK(RevertOfPull(world, pr) == (pr == reverted ? std::optional(Revert{Place(3), PrNumber(3)}) : std::nullopt));
  }
}

TEST_CASE("what is no revert") {
  for (const char* title :
       {"Revert part of #1", "Partially revert \"Tune (#1)\"", "Revert \"Tune (#1)\" in part", "Revert \"Tune (#7)\"",
        "Do not revert \"Tune\"", "Revert #3", "Revert \"", "[", "Revert"}) {
    World world;
    world.Merge(1, "Tune");
    world.Merge(2, title);
    world.Merge(3);
    CHECK_MESSAGE(world.snapshot().RevertedBetween(Place(0), Place(3)).empty(), title);
  }
}

TEST_CASE("a reland names the change that was reverted, once") {
  for (const char* title : {"Tune", "Reland \"Tune (#1)\"", "Reland: Tune", "[reland] Tune", "Reland #1",
                            "Reapply \"Tune (#1)\" (#2)", R"x(Revert "Revert "Tune (#1)" (#2)")x"}) {
    INFO(title);
    World world;
    world.Merge(1, "Tune");
    world.MergeRevert(2, 1);
    CHECK(RelandedAtTip(world).empty());
    world.Merge(3, title);
    CHECK(RelandedAtTip(world) == Places(1));
    CHECK(RevertOfPull(world, 1)->by == PrNumber(2));
    CHECK_FALSE(RevertOfPull(world, 3));
    world.Merge(4, "Tune");
    CHECK(RelandedAtTip(world).empty());
  }
}

TEST_CASE("a revert reopens the windows of what it reverts, and a force-push takes it back") {
  World world;
  world.Nights(std::vector<double>(60, 1000));
  const std::string before = world.Tip();
  const Place place = world.Of(30).pull->place();
  world.MergeRevert(100, 30);
  CHECK(RevertOfPull(world, 30));
  CHECK(world.changed_from < place);
  CHECK(world.changed_from > Place(0));

  world.Merge(101, "Something else");
  world.snapshot();
  CHECK(world.changed_from > place);

  world.ForcePushTo(before);
  CHECK_FALSE(RevertOfPull(world, 30));
}

std::string RevertsText(const Snapshot& snapshot) {
  std::string text;
  for (Place place(1); place < snapshot.line().End(); ++place) {
    text += fmt::format("{}: {} / {}", place, fmt::join(snapshot.RevertedBetween(place - 1, place), " "),
                        fmt::join(snapshot.RelandedBetween(place - 1, place), " "));
    if (const auto revert = snapshot.RevertOf(place)) text += fmt::format(" push by {}", revert->place);
    if (const auto revert = snapshot.RevertOf(PrNumber(place.value()))) text += fmt::format(" by {}", revert->place);
    text += '\n';
  }
  return text;
}

// Each PR has the number of its place.
void LandSomething(World& world, std::mt19937& random) {
  const int place = static_cast<int>(world.steps.size());
  const std::string earlier = world.steps[random() % place].commit.subject;
  const std::vector<std::string> titles = {fmt::format("Change {}", random() % 6), "Revert \"" + earlier + "\"",
                                           fmt::format("Revert \"Change {}\"", random() % 6),
                                           "Reland \"" + earlier + "\""};
  const std::string& title = titles[random() % titles.size()];
  if (random() % 2 == 0) return void(world.Merge(place, title));
  PullRequest pull = world.PullAt(place, world.Push({}, {}, title), title);
  pull.commit_count = 1 + random() % 4;
  if (random() % 4 == 0) pull.reverts = {PrNumber(static_cast<int>(1 + random() % place))};
  if (random() % 2 == 0) world.Add(pull);
}

TEST_CASE("reverts and relands do not depend on the order in which facts arrive") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    INFO(seed);
    std::mt19937 random(seed);
    World world;
    for (int i = 0; i < 40; ++i) LandSomething(world, random);
    std::shuffle(world.pulls.begin(), world.pulls.end(), random);
    History history(std::make_shared<const Rules>(world.snapshot().rules()), {"master"}, 1, {});
    for (size_t steps = 0, pulls = 0; steps < world.steps.size() || pulls < world.pulls.size(); history.Publish()) {
      if (pulls < world.pulls.size() && random() % 3 == 0) {
        history.AddPull(world.pulls[pulls++]);
      } else if (steps < world.steps.size()) {
        history.Advance(0, {steps == 0, {world.steps[steps]}});
        ++steps;
      }
    }
    CHECK(RevertsText(*history.Publish().front().snapshot) == RevertsText(world.snapshot()));
  }
}

}  // namespace
}  // namespace nightjar
