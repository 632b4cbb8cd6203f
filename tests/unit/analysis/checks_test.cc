#include "analysis/compare/checks.h"

#include <doctest/doctest.h>

#include "analysis/compare/caveats.h"
#include "analysis/compare/noise.h"
#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("memory counts only if the data moved the same way by more than 5 %") {
  struct Case {
    double memory, data;
    std::string_view status, notes;
    bool improved = false;
  };
  const Case cases[] = {
      {3, 105, "clean", "not-corroborated"}, {3, 105.1, "regression", ""}, {3, 50, "clean", "not-corroborated"},
      {1, 95, "clean", "not-corroborated"},  {1, 94, "clean", "", true},   {2.1, 100, "clean", ""}};
  for (const Case& one : cases) {
    INFO(fmt::format("memory {}, data {}", one.memory, one.data));
    World world;
    world.Step({{"peak_mem_gb", 2}, {kDataSize, 100}}, {{"peak_mem_gb", one.memory}, {"ApproxDataSize_max", one.data}});
    const Row row = world.RowOf(1, "peak_mem_gb");
    CHECK(Name(row.status) == one.status);
    CHECK(NotesOf(row) == one.notes);
    CHECK(row.improved == one.improved);
    CHECK(row.witness_post == one.data);
  }
}

TEST_CASE("the witness comes from the row's own nightlies, or the band stands unchecked") {
  World world;
  world.Night({{kDataSize, 100}});
  world.Push();
  CHECK(world.Step({{"peak_mem_gb", 2}}, {{"peak_mem_gb", 3}, {kDataSize, 100}}).verdict == Verdict::kRegression);
  CHECK(NotesOf(world.RowOf(1, "peak_mem_gb")) == "unchecked");
}

TEST_CASE("a known confound caps only the rows that it moves, for every PR of its window") {
  World world;
  const std::string_view multi = "write-multi-fault";
  world.Night({{"peak_mem_gb", 2, multi, "rocks"}, {"peak_mem_gb", 2, multi}, {"rps", 100, multi, "rocks"}});
  world.Merge(101801);
  world.Merge(2);
  world.Night({{"peak_mem_gb", 3, multi, "rocks"}, {"peak_mem_gb", 3, multi}, {"rps", 50, multi, "rocks"}});
  const std::vector<Row> rows = world.Of(2).adjacent->rows;
  CHECK(world.Find(rows, "peak_mem_gb", multi, "rocks").band == Status::kRegression);
  CHECK(world.Find(rows, "peak_mem_gb", multi, "rocks").status == Status::kWatch);
  CHECK(world.Find(rows, "peak_mem_gb", multi).status == Status::kRegression);
  CHECK(world.Find(rows, "rps", multi, "rocks").status == Status::kRegression);
  CHECK_HOLDS(world.CaveatsOf(2), "#101801");
}

TEST_CASE("a confound by commit takes the credit for an improvement, in its own window only") {
  World world(fmt::format("extends = 'keeper'\n[[confounds]]\ncommit = '{}'", World::Id("2").substr(0, 9)));
  world.Nights({1000, 2000, 4000});
  CHECK(NotesOf(world.RowOf(1)) == "confound");
  CHECK_FALSE(world.RowOf(1).improved);
  CHECK(world.RowOf(2).improved);
}

TEST_CASE("a change to the harness warns, and the entry that it offers is valid rules") {
  const auto story = [](World& world) {
    world.Night({{"rps", 1000, "a \"<!-- b\x7F"}});
    world.Merge(1);
    world.Merge(2, "Retune", {"programs/keeper-bench/Runner.cpp"});
    world.Merge(3);
    world.Night({{"rps", 500, "a \"<!-- b\x7F"}});
    return world.Of(1);
  };
  World world;
  const Assessment assessment = story(world);
  CHECK(assessment.verdict == Verdict::kRegression);
  CHECK(NotesOf(assessment.adjacent->rows.at(0)) == "harness-changed");
  const std::string entry = RulesEntry(world.snapshot(), assessment.adjacent->windows.at(0).suspected.at(0));
  CHECK_HOLDS(entry, world.pulls[1].merge_commit);
  CHECK_LACKS(entry, "<!--");

  World pasted("extends = 'keeper'\n" + entry);
  CHECK(story(pasted).verdict == Verdict::kWatch);
}

TEST_CASE("a synchronised step takes five scenarios that move the same way") {
  for (const double fifth : {500.0, 1000.0, 2000.0}) {
    Measurements before, after;
    for (const char* scenario : {"a", "b", "c", "d"}) {
      for (const char* backend : {"default", "rocks"}) {
        before.push_back({"rps", 1000, scenario, backend});
        after.push_back({"rps", 500, scenario, backend});
      }
    }
    before.push_back({"rps", 1000});
    after.push_back({"rps", fifth});
    World world;
    CHECK(world.Step(before, after).verdict == Verdict::kRegression);
    CHECK(NotesOf(world.RowOf(1, "rps", "a")) == (fifth == 500 ? "synchronised-step" : ""));
  }
}

TEST_CASE("suspect data earns no credit, and its status stands") {
  World world;
  SUBCASE("percentiles out of order") {
    world.Step({{"rps", 1000}, {"read_p99_ms", 10}}, {{"rps", 2000}, {"read_p50_ms", 30}, {"read_p99_ms", 20}});
    CHECK(world.RowOf(1, "read_p99_ms").status == Status::kRegression);
    CHECK_HOLDS(world.CaveatsOf(1), "read_p50_ms <= read_p99_ms");
  }
  SUBCASE("a rate that its count denies") {
    world.Step({{"rps", 1000}}, {{"rps", 2000}, {"bench_duration_s", 10}, {"ops", 10'000}});
    CHECK_HOLDS(world.CaveatsOf(1), "rps x bench_duration_s = ops");
  }
  SUBCASE("an improvement beyond belief") { world.Step({{"rps", 1000}}, {{"rps", 10'000}}); }
  CHECK(NotesOf(world.RowOf(1)) == "suspect");
  CHECK_FALSE(world.RowOf(1).improved);
}

TEST_CASE("identities that hold, or lack a term, cast no doubt") {
  World world;
  world.Step({{"rps", 1000}, {"ops", 1}},
             {{"rps", 2000}, {"bench_duration_s", 10}, {"ops", 19'000}, {"read_p50_ms", 2}, {"read_p95_ms", 2}});
  CHECK(world.RowOf(1).improved);
}

TEST_CASE("generic identities find a percentile's siblings by name") {
  World world("generic");
  world.Step({{"get_p50_ms", 9}, {"get_p99_ms", 20}}, {{"get_p50_ms", 9}, {"get_p99_ms", 8}, {"put_p50_ms", 90}});
  CHECK(world.RowOf(1, "get_p99_ms").notes.Has(Note::kSuspect));
  CHECK_LACKS(world.CaveatsOf(1), "put_p50_ms");
}

TEST_CASE("under the bands, the next nightly confirms a row but never changes its status") {
  for (const double next : {700.0, 1000.0}) {
    World world;
    world.Step({{"rps", 1000}}, {{"rps", 700}});
    CHECK(world.RowOf(1).confirmation == Confirmation::kUnconfirmed);
    world.Push();
    world.Night({{"rps", next}});
    CHECK(world.RowOf(1).confirmation == (next == 700 ? Confirmation::kConfirmed : Confirmation::kRecovered));
    CHECK(world.VerdictOf(1) == "regression");
  }
}

TEST_CASE("deeper metrics are ranked against their own noise") {
  World world;
  for (int night = 0; night < 16; ++night) {
    world.Push();
    world.Night(
        {{"rps", 1000}, {"steady", 100}, {"jumpy", night % 2 == 0 ? 200.0 : 100.0}, {"still", 5}, {"wait", 1, kReads}});
  }
  world.Merge(1);
  world.Night({{"rps", 700}, {"steady", 130}, {"jumpy", 200}, {"still", 5}, {"wait", 9, kReads}});
  const std::vector<Row> deeper = DeeperMoves(world.snapshot(), world.RowOf(1));
  REQUIRE(deeper.size() == 1);
  CHECK(world.snapshot().catalog()[deeper[0].series].metric == "steady");
  CHECK(world.RowOf(1).usual_pct.has_value());
}

TEST_CASE("past spikes make a large drop a watch, not clean, until the next nightly decides") {
  const auto row_after = [](const std::vector<double>& next) {
    std::vector<double> rps(40, 1000);
    rps[10] = 100;
    rps[25] = 150;
    rps.insert(rps.end(), next.begin(), next.end());
    World world("generic");
    world.Nights(rps);
    return world.RowOf(40);
  };
  CHECK(row_after({200}).status == Status::kWatch);
  CHECK(NotesOf(row_after({200})) == "familiar");
  CHECK(row_after({900}).status == Status::kClean);
  CHECK(row_after({200, 1000}).status == Status::kClean);
  CHECK(row_after({200, 200}).status == Status::kRegression);
}

TEST_CASE("a confound's PR need not be listed, and its commit must exist") {
  World world("extends = 'keeper'\n[[confounds]]\npr = 7\n[[confounds]]\ncommit = 'deadbeef'");
  world.Night({{"rps", 1000}});
  world.Push({}, {}, "Send larger requests (#7)");
  world.Merge(1);
  world.Night({{"rps", 500}});
  world.Push({}, {}, "Something else (#70)");
  world.Merge(2);
  world.Night({{"rps", 250}});
  CHECK(world.VerdictOf(1) == "watch");
  CHECK(world.VerdictOf(2) == "regression");
  CHECK_HOLDS(Joined(world.Warnings()), "confounds at `deadbeef` have no effect");
}

}  // namespace
}  // namespace nightjar
