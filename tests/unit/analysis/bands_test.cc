#include "analysis/judge/bands.h"

#include <doctest/doctest.h>

#include "support/world.h"

namespace nightjar {
namespace {

TEST_CASE("each edge of each band") {
  struct Case {
    std::string_view metric;
    double pre, post;
    std::string_view band;
    bool improved = false;
  };
  const Case cases[] = {
      {"rps", 2000, 1900, "clean"},
      {"rps", 2000, 1899.99, "watch"},
      {"rps", 2000, 1700, "watch"},
      {"rps", 2000, 1699.99, "regression"},
      {"rps", 2000, 0, "regression"},
      {"rps", 2000, 2100, "clean"},
      {"rps", 2000, 2101, "clean", true},
      {"rps", 0, 0, "clean"},
      {"rps", 0, 5, "clean"},
      {"read_p99_ms", 1.0, 1.1, "clean"},
      {"read_p99_ms", 1.0, 1.1001, "watch"},
      {"read_p99_ms", 0.7, 0.91, "watch"},
      {"read_p99_ms", 1.0, 1.3001, "regression"},
      {"read_p99_ms", 1.0, 0.9, "clean"},
      {"read_p99_ms", 1.0, 0.89, "clean", true},
      {"write_p99_ms", 0, 0, "clean"},
      {"write_p99_ms", 0, 1e9, "watch"},
      {"write_p99_ms", -10, -5, "regression"},
      {"peak_mem_gb", 10, 11, "clean"},
      {"peak_mem_gb", 10, 13, "watch"},
      {"peak_mem_gb", 10, 13.01, "regression"},
      {"error_pct", 0, 0.0499, "clean"},
      {"error_pct", 0.3, 0.35, "watch"},
      {"error_pct", 0, 0.4999, "watch"},
      {"error_pct", 0.1, 0.6, "regression"},
      {"error_pct", 2, 0, "clean", true},
  };
  for (const Case& one : cases) {
    INFO(fmt::format("{} from {} to {}", one.metric, one.pre, one.post));
    World world;
    const Assessment assessment = world.Step({{one.metric, one.pre}}, {{one.metric, one.post}});
    const Row row = world.RowOf(1, one.metric);
    CHECK(Name(row.band) == one.band);
    CHECK(Name(assessment.verdict) == one.band);
    CHECK(row.improved == one.improved);
    CHECK(row.delta_pct.has_value() == (one.pre != 0));
  }
}

TEST_CASE("a percentage is of the baseline's size") {
  CHECK(DeltaPct(-200, -100) == 50);
  CHECK(DeltaPct(200, 100) == -50);
  CHECK_FALSE(DeltaPct(0, 1));
}

TEST_CASE("other metrics are evidence that decides nothing, and the CPU maximum is never quoted") {
  World world;
  const Assessment assessment = world.Step({{"rps", 1000}, {"p95_cpu_cores", 1}, {"max_cpu_cores", 1}, {"ops", 1}},
                                           {{"rps", 1000}, {"p95_cpu_cores", 9}, {"max_cpu_cores", 90}});
  CHECK(assessment.verdict == Verdict::kClean);
  CHECK(world.RowOf(1, "p95_cpu_cores").band == Status::kInfo);
  CHECK_THROWS(world.RowOf(1, "max_cpu_cores"));
}

TEST_CASE("the generic rules band any metric by its direction, and name those that have none") {
  World world("generic");
  world.Step({{"throughput", 100}, {"build_time", 100}, {"widgets", 100}},
             {{"throughput", 84}, {"build_time", 116}, {"widgets", 1}});
  CHECK(world.RowOf(1, "throughput").status == Status::kRegression);
  CHECK(world.RowOf(1, "build_time").status == Status::kWatch);
  CHECK(NotesOf(world.RowOf(1, "build_time")) == "short-history");
  CHECK(world.RowOf(1, "widgets").status == Status::kInfo);
  CHECK_HOLDS(Joined(world.Warnings()), "`widgets`");
}

TEST_CASE("worst first means by status, then by widths of the clean band") {
  World world;
  std::vector<Row> rows = world
                              .Step({{"rps", 100}, {"read_p99_ms", 100}, {"write_p99_ms", 100}, {"error_pct", 0}},
                                    {{"rps", 75}, {"read_p99_ms", 140}, {"write_p99_ms", 100}, {"error_pct", 0.4}})
                              .adjacent->rows;
  SortWorstFirst(rows, world.snapshot().catalog());
  std::vector<std::string> order;
  order.reserve(rows.size());
  for (const Row& row : rows) order.push_back(world.snapshot().catalog()[row.series].metric);
  CHECK(Joined(order) == "rps\nread_p99_ms\nerror_pct\nwrite_p99_ms");
}

TEST_CASE("a metric with a direction but no band is named in a warning") {
  World world("extends = 'keeper'\nmetrics.p95_cpu_cores.better = 'lower'");
  world.Night({{"p95_cpu_cores", 1}, {"ops", 1}});
  REQUIRE(world.Warnings().size() == 1);
  CHECK_HOLDS(world.Warnings()[0], "no band: `p95_cpu_cores`.");
}

}  // namespace
}  // namespace nightjar
