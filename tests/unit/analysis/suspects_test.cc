#include "support/world.h"

namespace nightjar {
namespace {

using Said = TriageDecision::Kind;

// PRs 1 to `count` share a fall of rps. PR 1 touches `first_paths`, and the others source code.
void ShareFall(World& world, int count, std::vector<std::string> first_paths = {"src/a.cc"}) {
  world.Night({{"rps", 1000}});
  world.Merge(1, "First", std::move(first_paths));
  for (int pr = 2; pr <= count; ++pr) world.Merge(pr, fmt::format("Change {}", pr), {"src/b.cc"});
  world.Night({{"rps", 700}});
}

void SayOf(World& world, Said kind, int pr, int order) {
  world.facts().Decide({.kind = kind, .subject = fmt::format("PR {}", pr), .order = order, .pr = PrNumber(pr)});
}

Regression OnlyRegression(World& world) {
  const Regressions all = world.assessor().AllRegressions();
  REQUIRE(all.size() == 1);
  return *all.front();
}

std::vector<PrNumber> Alarmed(World& world) {
  std::vector<PrNumber> alarmed;
  for (const PullRequest& pull : world.pulls) {
    if (world.Of(pull.number.value()).alarm) alarmed.push_back(pull.number);
  }
  return alarmed;
}

TEST_CASE("a diff clears a PR only if it is known, and touches nothing but inert paths") {
  const std::vector<std::pair<std::vector<std::string>, bool>> diffs = {{{"README.md", "docs/a.png"}, true},
                                                                        {{"README.md", "src/a.cc"}, false},
                                                                        {{"CMakeLists.txt"}, false},
                                                                        {{}, false}};
  for (const auto& [paths, inert] : diffs) {
    World world;
    ShareFall(world, 2, paths);
    CHECK(world.VerdictOf(1) == "regression");
    CHECK(world.Of(1).attribution == Attribution::kJoint);
    CHECK((world.Of(1).cleared == Cleared::kInertPaths) == inert);
    CHECK(Alarmed(world) == (inert ? Prs(2) : Prs(1, 2)));
    CHECK(world.Of(2).next_step == (inert ? NextStep::kFixOrRevert : NextStep::kCheckYourChange));
  }
}

TEST_CASE("with no suspect left, a regression points at the environment") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1, "A typo", {"README.md"});
  bool environment = true;
  SUBCASE("a push of documentation is no suspect either") { world.Push({"docs/a.md"}); }
  SUBCASE("but any other is") {
    world.Push({"src/a.cc"});
    environment = false;
  }
  world.Night({{"rps", 700}});
  CHECK(OnlyRegression(world).PointsAtEnvironment() == environment);
  CHECK(OnlyRegression(world).state == TriageState::kOpen);
  CHECK(world.Of(1).next_step == NextStep::kCleared);
  CHECK_FALSE(world.assessor().ProbeFor(OnlyRegression(world)));
}

TEST_CASE("six suspects are too many to alarm, until one is cleared") {
  World world;
  ShareFall(world, 6);
  CHECK(Alarmed(world).empty());
  CHECK(world.Of(3).next_step == NextStep::kOneOfMany);
  SayOf(world, Said::kNotMine, 3, 1);
  CHECK(Alarmed(world) == Prs(1, 2, 4, 5, 6));
  world.facts().Withdraw(Said::kNotMine, "PR 3");
  CHECK(Alarmed(world).empty());
}

TEST_CASE("a failure alarms a PR that is cleared of everything else") {
  World world;
  ShareFall(world, 2, {"README.md"});
  world.Night({{kCommitsFailed, 1}});
  SayOf(world, Said::kNotMine, 2, 1);
  CHECK(Alarmed(world) == Prs(1, 2));
  CHECK_FALSE(world.Of(1).cleared);
}

TEST_CASE("the later of blame and not-mine counts, and blame outranks a diff") {
  World world;
  ShareFall(world, 3, {"README.md"});
  SayOf(world, Said::kNotMine, 1, 1);
  CHECK(world.Of(1).cleared == Cleared::kNotMine);
  SayOf(world, Said::kBlame, 1, 2);
  CHECK(Alarmed(world) == Prs(1));
  CHECK(world.Of(2).cleared == Cleared::kBlamedOther);
  CHECK(OnlyRegression(world).named_by == NamedBy::kPerson);
  CHECK_FALSE(world.assessor().ProbeFor(world.Of(2)));
  SayOf(world, Said::kNotMine, 1, 3);
  CHECK(Alarmed(world) == Prs(2, 3));
}

TEST_CASE("branch runs clear and name suspects") {
  World world;
  ShareFall(world, 3);
  world.Pool({{"rps", 1100}});
  world.BranchRun(1, {{"rps", 1100}});
  CHECK(world.Of(1).cleared == Cleared::kBranchRun);
  CHECK(Alarmed(world) == Prs(2, 3));
  world.BranchRun(2, {{"rps", 1100}});
  SUBCASE("all clean clears none") {
    world.BranchRun(3, {{"rps", 1100}});
    CHECK(Alarmed(world) == Prs(1, 2, 3));
    CHECK(world.Of(1).attribution == Attribution::kUnlikely);
    CHECK(world.Of(1).next_step == NextStep::kCheckYourChange);
  }
  SUBCASE("one that shows it is named") {
    world.BranchRun(3, {{"rps", 700}});
    CHECK(Alarmed(world) == Prs(3));
    CHECK(OnlyRegression(world).named == Prs(3));
  }
}

TEST_CASE("a branch run that is clean on part of a regression clears no other PR") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 700}, {"rps", 700, kReads}});
  world.Pool({{"rps", 1000}, {"rps", 1000, kReads}});
  world.BranchRun(1, {{"rps", 700}, {"rps", 1000, kReads}});
  CHECK(Alarmed(world) == Prs(1, 2));
}

TEST_CASE("a branch run's regression alarms until the nightlies find it clean") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Pool({{"rps", 1100}});
  world.BranchRun(1, {{"rps", 700}});
  CHECK(OnlyRegression(world).id == "pr-1");
  CHECK(world.assessor().FindRegression("pr-1") != nullptr);
  CHECK(world.Of(1).alarm);
  SUBCASE("a watch does not") {
    world.Night({{"rps", 900}});
    CHECK(world.Of(1).alarm);
  }
  SUBCASE("a clean nightly does") {
    world.Night({{"rps", 1000}});
    CHECK_FALSE(world.Of(1).alarm);
    CHECK(world.assessor().AllRegressions().empty());
  }
  SUBCASE("and so does its revert") {
    world.MergeRevert(2, 1);
    CHECK_FALSE(world.Of(1).alarm);
    CHECK(OnlyRegression(world).recovery->fixed_by == Prs(2));
  }
}

TEST_CASE("twins in windows that overlap are one regression, which keeps its id") {
  World world;
  std::string_view twin = kMixFault;
  std::string testbed;
  SUBCASE("in the other kind") {}
  SUBCASE("on another testbed") {
    twin = kMix;
    testbed = "arm";
  }
  world.On("").Night({{"rps", 1000}});
  world.Merge(1);
  world.On(testbed).Night({{"rps", 1000, twin}});
  world.Merge(2);
  const std::string post = world.On("").Night({{"rps", 700}});
  CHECK(OnlyRegression(world).id == post.substr(0, 8) + "-" + world.CommitAt(0).substr(0, 4));
  const std::string id = OnlyRegression(world).id;
  world.Merge(3);
  world.On(testbed).Night({{"rps", 700, twin}});
  const Regression regression = OnlyRegression(world);
  CHECK(regression.id == id);
  CHECK(regression.landed.pulls == Prs(2));
  CHECK(Alarmed(world) == Prs(2));
  CHECK(world.Of(1).cleared == Cleared::kOtherWindow);
  CHECK(world.Of(3).cleared == Cleared::kOtherWindow);
  CHECK(world.assessor().FindRegression(regression.aliases.at(0))->id == id);
}

TEST_CASE("another scenario's window narrows nothing") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Night({{"rps", 1000, "read-fault"}});
  world.Merge(2);
  world.Night({{"rps", 700}});
  world.Merge(3);
  world.Night({{"rps", 700, "read-fault"}});
  CHECK(world.assessor().AllRegressions().size() == 2);
  CHECK(Alarmed(world) == Prs(1, 2, 3));
}

TEST_CASE("an id outlasts probes, and a second step in the window gets another") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kReads}});
  for (int pr = 1; pr <= 8; ++pr) world.Merge(pr);
  const std::string id = world.Night({{"rps", 700}, {"rps", 700, kReads}}).substr(0, 8);
  CHECK(OnlyRegression(world).id == id);
  world.Night({{"rps", 700}, {"rps", 700, kReads}}, world.CommitAt(4));
  CHECK(OnlyRegression(world).id == id);
  CHECK(Alarmed(world) == Prs(1, 2, 3, 4));
  world.Night({{"rps", 1000}, {"rps", 700, kReads}}, world.CommitAt(2));
  CHECK(world.assessor().FindRegression(id)->suspects == Prs(3, 4));
  CHECK(world.assessor().FindRegression(id + "-2")->suspects == Prs(1, 2));
  for (const std::string& unknown :
       {id + "-3", id.substr(0, 7), std::string("pr-0"), std::string("x"), std::string()}) {
    CHECK(world.assessor().FindRegression(unknown) == nullptr);
  }
}

TEST_CASE("an id outlasts a later nightly of another kind inside its window") {
  World world;
  ShareFall(world, 2);
  const std::string id = OnlyRegression(world).id;
  world.Night({{"rps", 1000, kMixFault}}, world.CommitAt(1));
  CHECK(OnlyRegression(world).id == id);
}

TEST_CASE("a search leaves cleared PRs out") {
  World world;
  ShareFall(world, 3, {"README.md"});
  const std::optional<NextProbe> probe = world.assessor().ProbeFor(OnlyRegression(world));
  REQUIRE(probe);
  CHECK(probe->suspects == 2);
  CHECK(probe->place == Place(2));
}

TEST_CASE("a regression lists its series' owners once") {
  World world("extends = 'keeper'\n[[series]]\nowners = ['@acme/core']\n");
  world.Step({{"rps", 1000}, {"rps", 1000, kReads}}, {{"rps", 700}, {"rps", 700, kReads}});
  CHECK(OnlyRegression(world).owners == std::vector<std::string>{"@acme/core"});
}

}  // namespace
}  // namespace nightjar
