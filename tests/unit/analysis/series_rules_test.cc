#include <doctest/doctest.h>

#include "analysis/compare/diff.h"
#include "analysis/review/nightly_summary.h"
#include "analysis/review/range.h"
#include "base/embedded.h"
#include "support/world.h"

namespace nightjar {
namespace {

std::string KeeperWith(const std::string& entry) { return "extends = 'keeper'\n[[series]]\n" + entry; }

// What the rules say of one series, which must not point into them.
template <typename Field>
Field RuledAs(const std::string& text, Field SeriesInfo::*field, const Series& series = {"parse", "", "time", "ns"}) {
  const Rules rules = RulesFrom(text);
  return ApplyRules(rules, series, 0).*field;
}

// The status of rps in a step from 1000, by the nightlies, the pool, a diff and a range, which must agree.
Status StatusEverywhere(const std::string& entry, double rps) {
  World world(KeeperWith(entry));
  world.Pool({{"rps", 1000}});
  world.BranchRun(3, {{"rps", rps}});
  world.Nights({1000, 1000, 1000, rps, rps, rps});
  const Status status = world.RowOf(3).status;
  CHECK(world.OwnRowOf(3).status == status);
  CHECK(CompareNightlies(world.snapshot(), Place(0), Place(5)).rows.at(0).status == status);
  CHECK(JudgeRange(world.assessor(), {.place = Place(0)}, {.place = Place(5)}, false).rows.at(0).status == status);
  return status;
}

TEST_CASE("a series' band, least change and mute hold in every comparison") {
  CHECK(StatusEverywhere("clean = 0.5\nwatch = 1", 980) == Status::kRegression);
  CHECK(StatusEverywhere("clean = 1\nwatch = 3", 980) == Status::kWatch);
  CHECK(StatusEverywhere("watch = 1", 980) == Status::kRegression);
  CHECK(StatusEverywhere("clean = 40", 700) == Status::kClean);
  CHECK(StatusEverywhere("better = 'lower'", 1200) == Status::kRegression);
  CHECK(StatusEverywhere("min_change_pct = 31", 700) == Status::kClean);
  CHECK(StatusEverywhere("min_change_pct = 30", 700) == Status::kRegression);
  CHECK(StatusEverywhere("min_change_abs = 301", 700) == Status::kClean);
  CHECK(StatusEverywhere("min_change_abs = 300", 700) == Status::kRegression);
  CHECK(StatusEverywhere("mute = 'flaky'", 700) == Status::kInfo);
  CHECK(StatusEverywhere("mute = 'flaky'\ntestbeds = ['arm']", 700) == Status::kRegression);
  CHECK(StatusEverywhere("mute = 'flaky'\n[[series]]\nscenarios = ['prod-mix']\nmute = ''", 700) ==
        Status::kRegression);
}

TEST_CASE("a mute ends by the time of the post nightly") {
  World world(KeeperWith("mute = 'flaky'\nuntil = 2026-05-07"));
  world.Nights({1000, 700, 400});
  CHECK(NotesOf(world.RowOf(1)) == "muted");
  CHECK(world.VerdictOf(1) == "incomplete");
  CHECK(world.Of(1).next_step == NextStep::kReviewMutes);
  CHECK(world.VerdictOf(2) == "regression");
}

TEST_CASE("no mute hides a failure counter, or its absence") {
  World failing(KeeperWith("mute = 'flaky'"));
  CHECK(failing.Step({{kCommitsFailed, 0}}, {{kCommitsFailed, 1}}).verdict == Verdict::kFailure);
  World silent(KeeperWith("mute = 'flaky'"));
  CHECK(silent.Step({{"rps", 1}, {kCommitsFailed, 0}}, {{"rps", 1}}).adjacent->counters_missing);
}

TEST_CASE("a retired or muted series is not missing, and nothing waits for a retired one") {
  for (const std::string key : {"retired = true", "mute = 'flaky'"}) {
    World world(KeeperWith("scenarios = ['read']\n" + key));
    CHECK(world.Step({{"rps", 1}, {"rps", 1, kReads}}, {{"rps", 1}}).verdict == Verdict::kClean);
    const Nightly& last = world.snapshot().timeline().Nightlies().back();
    CHECK(SummariseNightly(world.assessor(), last, Detail::kFull).missing.empty());
    CHECK(IsComplete(world.snapshot(), last) == key.starts_with("retired"));
  }
  World world(KeeperWith("testbeds = ['arm']\nretired = true"));
  world.On("arm").Night({{"rps", 1}});
  CHECK(world.On("x86").Step({{"rps", 1}}, {{"rps", 1}}).final);
}

TEST_CASE("later entries win key by key") {
  const std::string rules =
      "[[series]]\njudge = 'bands'\nmin_change_abs = 5\n[[series]]\nmetrics = ['t*']\nmin_change_abs = 7";
  CHECK(RuledAs(rules, &SeriesInfo::judge) == JudgeKind::kBands);
  CHECK(RuledAs(rules, &SeriesInfo::min_change_abs) == 7);
  CHECK(RuledAs(rules, &SeriesInfo::min_change_abs, {"parse", "", "size", "B"}) == 5);
  CHECK(RuledAs("generic", &SeriesInfo::judge) == JudgeKind::kLearned);
}

TEST_CASE("the watch edge of a user's band is the least change, unless the band is a copy") {
  const auto least = [](const std::string& rules) { return RuledAs(rules, &SeriesInfo::min_change_pct); };
  CHECK(least("metrics.time = {clean = 0.5, watch = 1}") == 1);
  CHECK(least("metrics.time = {clean = 10, watch = 30}") == 30);
  CHECK(least("directions.lower = {clean = 2, watch = 4}") == 4);
  CHECK(least("[[series]]\nwatch = 2") == 2);
  CHECK(least("[[series]]\nwatch = 2\nmin_change_pct = 9") == 9);
  CHECK_FALSE(least("metrics.time = {clean = 1, watch = 2, scale = 'points'}"));
  CHECK_FALSE(least("directions.higher = {clean = 2, watch = 4}"));
  CHECK_FALSE(least("generic"));
  for (const auto* copied : {"rules/generic.toml", "rules/keeper.toml"}) {
    const std::string text(FindEmbedded(copied).value());
    CHECK_FALSE(least(text));
    CHECK_FALSE(RuledAs(text, &SeriesInfo::min_change_pct, {"read", "", "rps"}));
  }
}

TEST_CASE("a band for a whole scenario spares info metrics and those in points") {
  CHECK(RuledAs("[[series]]\nwatch = 2", &SeriesInfo::band, {"a", "", "error_pct"}).value().watch == 0.5);
  CHECK_FALSE(RuledAs("[[series]]\nwatch = 2", &SeriesInfo::band, {"a", "", "gc.time"}));
  CHECK(
      RuledAs("[[series]]\nmetrics = ['gc.time']\nwatch = 2", &SeriesInfo::band, {"a", "", "gc.time"}).value().watch ==
      2);
}

TEST_CASE("a least difference is in the base unit, also where values are kept in the rule's") {
  const std::string rules =
      "metrics.time = {clean = 1, watch = 2, scale = 'points', unit = 'ms'}\n[[series]]\nmin_change_abs = 3e6";
  CHECK(RuledAs(rules, &SeriesInfo::min_change_abs) == 3);
}

TEST_CASE("an entry that matches nothing, or whose band cannot apply, gets a warning") {
  World world(
      KeeperWith("scenarios = ['nope']\nretired = true\n[[series]]\nmetrics = ['frames']\nwatch = 1\n"
                 "[[series]]\nmetrics = ['read_p99']\nwatch = 1"));
  world.Night({{"frames", 1}, {"read_p99_ms", 1}});
  REQUIRE(world.Warnings().size() == 2);
  CHECK_HOLDS(world.Warnings()[0], "No series matches the rules' `[[series]]` at `own.toml:2`.");
  CHECK_HOLDS(world.Warnings()[1], "at `own.toml:5` has no effect");
}

TEST_CASE("a bad entry is refused with its line") {
  for (const auto& [entry, cause] :
       std::vector<std::pair<std::string, std::string>>{{"scenario = ['a']", R"(did you mean "scenarios")"},
                                                        {"scenarios = []", "the list is empty"},
                                                        {"mute = true", "must be text"},
                                                        {"until = 2027-03-01", "nothing is muted"},
                                                        {"watch = 1\nclean = 2", "cannot end before"},
                                                        {"watch = 100\nbetter = 'higher'", "cannot fall"},
                                                        {"min_change_abs = -1", "must be a number"},
                                                        {"owners = ['@a @b']", "is not one name"}}) {
    const std::string refusal = RefusalOf([text = "[[series]]\n" + entry] { RulesFrom(text); });
    CHECK_HOLDS(refusal, "own.toml:2: series.");
    CHECK_HOLDS(refusal, cause);
  }
}

}  // namespace
}  // namespace nightjar
