#include "analysis/review/range.h"
#include "support/world.h"

namespace nightjar {
namespace {

RangeReport Since(World& world, int place, std::optional<int> end = std::nullopt) {
  return JudgeRange(world.assessor(), {.label = "start", .place = Place(place)},
                    {.label = "end", .place = end ? Place(*end) : world.snapshot().line().Tip()}, false);
}

// About the rps of kMix between two places.
void DecideOnRps(World& world, TriageDecision::Kind kind, int pre, int post, double worse_by) {
  world.facts().Decide({.kind = kind,
                        .subject = "rps",
                        .pre_commit = world.CommitAt(pre),
                        .post_commit = world.CommitAt(post),
                        .changes = {{SeriesKey(kMix, "default", "rps"), worse_by}}});
}

TEST_CASE("an accepted step does not block through B, but what lies on top of it does") {
  World world;
  world.Nights({1000, 1000, 1000, 700, 700, 700});
  CHECK(Since(world, 0).gate == Gate::kBlock);
  SUBCASE("on its PR") { world.Acknowledge(3); }
  SUBCASE("on the regression") { DecideOnRps(world, TriageDecision::Kind::kAcknowledge, 2, 3, 30); }
  SUBCASE("as noise") { DecideOnRps(world, TriageDecision::Kind::kDismiss, 2, 3, 30); }
  const RangeReport report = Since(world, 0);
  CHECK(report.gate == Gate::kShip);
  CHECK(report.worst == Verdict::kClean);
  CHECK(report.rows.at(0).status == Status::kRegression);
  CHECK(NotesOf(report.rows.at(0)) == "accepted");
  CHECK_FALSE(world.Of(3).alarm);
  for (const double rps : {630, 570, 570, 570}) {
    world.Push();
    world.Night({{"rps", rps}});
  }
  CHECK(Since(world, 0).gate == Gate::kBlock);
}

TEST_CASE("an accepted step that B's medians do not see excuses no other loss") {
  World world;
  world.Nights({1000, 700, 700, 630, 570, 520, 520, 520});
  world.Acknowledge(1);
  CHECK(Since(world, 0).gate == Gate::kBlock);
}

TEST_CASE("a row of B can be acknowledged, at about its size") {
  World world;
  world.Nights({1000, 1000, 1000, 900, 810, 810, 810});
  CHECK(Since(world, 0).gate == Gate::kBlock);
  DecideOnRps(world, TriageDecision::Kind::kAcknowledgeRow, 0, 6, 19);
  CHECK(Since(world, 0).gate == Gate::kShip);
  for (const double rps : {730, 660, 660}) {
    world.Push();
    world.Night({{"rps", rps}});
  }
  CHECK(Since(world, 0).gate == Gate::kBlock);
}

TEST_CASE("a dismissal covers its own window and the twin, and no other series or step") {
  World world;
  world.Night({{"rps", 1000}, {"rps", 1000, kMixFault}, {"rps", 1000, kReads}});
  world.Merge(1);
  world.Night({{"rps", 700}, {"rps", 1000, kReads}});
  DecideOnRps(world, TriageDecision::Kind::kDismiss, 0, 1, 30);
  world.Night({{"rps", 500, kMixFault}});
  CHECK(Since(world, 0).regressions.at(0).state == TriageState::kDismissed);
  CHECK(world.Of(1).next_step == NextStep::kDismissed);
  CHECK(Since(world, 0).gate == Gate::kShip);
  SUBCASE("another series") { world.Night({{"rps", 100, kReads}}); }
  SUBCASE("the next step") {
    world.Merge(2);
    world.Night({{"rps", 400}});
  }
  CHECK(Since(world, 0).gate == Gate::kBlock);
}

TEST_CASE("a regression blocks the range that it landed in, and is inherited by those after while it is open") {
  World world;
  for (const double rps : {1000, 1000, 700, 700, 700, 1000}) {
    world.Push();
    world.Night({{"rps", rps}});
  }
  CHECK(Since(world, 1, 2).gate == Gate::kShip);
  CHECK(Since(world, 1, 2).inherited.empty());
  CHECK(Since(world, 2, 4).gate == Gate::kBlock);
  CHECK(Since(world, 3, 5).gate == Gate::kShip);
  CHECK(Since(world, 3, 5).inherited.size() == 1);
  CHECK(Since(world, 3, 6).inherited.empty());
  CHECK(Since(world, 2, 6).gate == Gate::kShip);
}

TEST_CASE("a range of dates holds a direct push that only a later nightly has measured") {
  World world;
  world.Nights({1000, 1000});
  world.now += 60;
  world.Push();
  const Time end = world.now;
  world.Night({{"rps", 700}});
  CHECK(JudgeRange(world.assessor(), {"from", 0}, {"to", end}, false).gate == Gate::kBlock);
  CHECK(JudgeRange(world.assessor(), {"from", 0}, {"to", end - 1}, false).gate == Gate::kShip);
}

TEST_CASE("a range is not held for a culprit that is known to lie after its end") {
  World world;
  world.Night({{"rps", 1000}});
  world.Merge(1);
  world.Merge(2);
  world.Night({{"rps", 700}});
  CHECK(Since(world, 0, 1).gate == Gate::kBlock);
  world.facts().Decide({.kind = TriageDecision::Kind::kBlame, .subject = "PR 2", .pr = PrNumber(2)});
  CHECK(Since(world, 0, 1).gate == Gate::kShip);
  CHECK(Since(world, 0, 2).gate == Gate::kBlock);
}

TEST_CASE("not-mine from everyone leaves the gate shut") {
  World world;
  world.Nights({1000, 700});
  world.facts().Decide({.kind = TriageDecision::Kind::kNotMine, .subject = "PR 1", .pr = PrNumber(1)});
  CHECK_FALSE(world.Of(1).alarm);
  CHECK(Since(world, 0).gate == Gate::kBlock);
}

TEST_CASE("nothing judged is no reason to ship") {
  World world;
  world.Nights({1000, 1000});
  CHECK(Since(world, 1).gate == Gate::kWait);
  CHECK(Since(world, 1).reasons.at(0).kind == GateReason::Kind::kNothingJudged);
  CHECK(Since(world, 0).gate == Gate::kShip);
}

TEST_CASE("silent series stand beside the gate, and hold it once they are over a quarter") {
  const auto story = [](World& world, size_t silent, int nights) {
    Measurements values = {{"rps", 1, "a"}, {"rps", 1, "b"}, {"rps", 1, "c"}, {"rps", 1, "d"}};
    for (int night = 0; night < 2 + nights; ++night) {
      if (night == 2) values.resize(values.size() - silent);
      world.Push();
      world.Night(values);
    }
    return Since(world, 3);
  };
  World world;
  SUBCASE("one of four") {
    const RangeReport report = story(world, 1, 3);
    CHECK(report.silent.at(0).last == Place(2));
    CHECK(report.gate == Gate::kShip);
  }
  SUBCASE("two of four") { CHECK(story(world, 2, 30).gate == Gate::kWait); }
  SUBCASE("long ago") { CHECK(story(world, 2, 31).silent.empty()); }
  SUBCASE("retired by a command") {
    world.facts().Decide({.kind = TriageDecision::Kind::kRetire, .changes = {{SeriesKey("d", "default", "rps")}}});
    CHECK(story(world, 1, 3).silent.empty());
  }
}

TEST_CASE("a series that runs every fourth night is silent only once it has missed its turn") {
  World world;
  for (int night = 0; night <= 12; ++night) {
    world.Push();
    world.Night(night % 4 == 0 && night < 12 ? Measurements{{"rps", 1}, {"rps", 1, kReads}} : Measurements{{"rps", 1}});
  }
  CHECK(Since(world, 1, 12).silent.empty());
  CHECK(Since(world, 1, 13).silent.size() == 1);
}

}  // namespace
}  // namespace nightjar
