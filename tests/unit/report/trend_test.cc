#include "report/present/trend.h"

#include <doctest/doctest.h>

#include "report/asking.h"
#include "report/present/shortlist.h"

namespace nightjar {
namespace {

std::string SparklineOf(World& world, int pr, std::optional<Place> through = std::nullopt) {
  return Sparkline(TrendOf(world.snapshot(), world.RowOf(pr), through).value());
}

TEST_CASE("a sparkline marks the step, and stops one nightly after it") {
  World world;
  world.Nights({1000, 900, 1000, 300});
  CHECK(SparklineOf(world, 3) == "█▇█│▁");
  for (const double rps : {400, 100, 2000}) {
    world.Push();
    world.Night({{"rps", rps}});
    CHECK(SparklineOf(world, 3) == "█▇█│▁▂");
  }
  CHECK(SparklineRange(*TrendOf(world.snapshot(), world.RowOf(3)), "req/s") == "300 to 1,000\u00A0req/s");
}

TEST_CASE("a sparkline has no block for an absent value, and is short however long the stretch") {
  World world;
  std::vector<double> rps(30, 1000);
  rps.resize(50, 300);
  rps[40] = 5;
  rps.push_back(1000);
  world.Nights(rps);
  const Place back = world.PlaceOf(world.Tip());
  CHECK(SparklineOf(world, 30, back) == "██████████│▁▁…▁█");

  World gappy;
  gappy.Night({{"rps", 1000}, {"rps", 9, kReads}});
  gappy.Push();
  gappy.Night({{"rps", 9, kReads}});
  gappy.Push();
  gappy.Step({{"rps", 1000}}, {{"rps", 700}});
  CHECK(SparklineOf(gappy, 1) == "██│▁");
}

TEST_CASE("a flat or enormous series still has a sparkline, and a range names two units if it must") {
  const auto trend = [](double before, double after) { return Trend{{{.value = before}, {.value = after}}, 1}; };
  CHECK(Sparkline(trend(3, 3)) == "▅│▅");
  CHECK(Sparkline(trend(-1.7e308, 1.7e308)) == "▁│█");
  CHECK(SparklineRange(trend(900, 1270), "ms") == "900\u00A0ms to 1.27\u00A0s");
}

TEST_CASE("a list that is cut keeps the foremost PRs, in its own order") {
  CHECK(Shortlist(Prs(1, 2, 3, 4, 5), 3, Prs(9, 5, 4)) == Prs(1, 4, 5));
  CHECK(Shortlist(Prs(1, 2, 3, 4, 5), 1, Prs(5, 4)) == Prs(5));
  CHECK(Shortlist(Prs(1, 2), 3, Prs(2)) == Prs(1, 2));
}

}  // namespace
}  // namespace nightjar
