#include <doctest/doctest.h>

#include "analysis/history/measured_series.h"
#include "analysis/review/nightly_summary.h"
#include "support/world.h"

namespace nightjar {
namespace {

// PR N lands before night N. Each night has one steady scenario, and `fresh` that no other night has.
void AddNightsOfNewNames(World& world, int nights, int fresh) {
  for (int night = 0; night < nights; ++night) {
    std::vector<std::string> names;
    names.reserve(fresh);
    Measurements values = {{"rps", 1000}};
    for (int i = 0; i < fresh; ++i) values.push_back({"rps", 5, names.emplace_back(fmt::format("s{}-{}", i, night))});
    if (night > 0) world.Merge(night);
    world.Night(values);
  }
}

std::ptrdiff_t CountNoted(const Adjacent& adjacent, Note note) {
  return std::ranges::count_if(adjacent.rows, [&](const Row& row) { return row.notes.Has(note); });
}

TEST_CASE("a series is new to the PRs of the 14 nightlies before it, and to no earlier one") {
  World world;
  AddNightsOfNewNames(world, 40, 1);
  const Assessment assessment = world.Of(3);
  CHECK(CountNoted(*assessment.adjacent, Note::kNew) == 14);
  CHECK(CountNoted(*assessment.adjacent, Note::kMissing) == 1);
  CHECK(assessment.adjacent->rows_left_out == 0);
  CHECK(NotesOf(world.RowOf(3, "rps", "s0-16")) == "new");
  CHECK_THROWS(world.RowOf(3, "rps", "s0-17"));
}

TEST_CASE("a PR lists every series of its own nightlies, and counts what it leaves out of the later ones") {
  World world;
  AddNightsOfNewNames(world, 20, 250);
  const Assessment assessment = world.Of(2);
  const Adjacent& adjacent = *assessment.adjacent;
  CHECK(CountNoted(adjacent, Note::kMissing) == 250);
  CHECK(CountNoted(adjacent, Note::kNew) == 250 + 200);
  CHECK(adjacent.rows_left_out == 13 * 250 - 200);
  CHECK(std::ranges::all_of(adjacent.rows, [](const Row& row) { return row.post_place <= Place(3); }));
  const Catalog& catalog = world.snapshot().catalog();
  CHECK(std::ranges::is_sorted(adjacent.rows,
                               [&](const Row& a, const Row& b) { return catalog.Before(a.series, b.series); }));
  const Nightly& nightly = world.snapshot().timeline().At(NightlyIndex(2));
  CHECK(SummariseNightly(world.assessor(), nightly, Detail::kSummary).missing.size() == 250);
}

TEST_CASE("the series of a few nightlies are found without the rest of the catalog") {
  World world;
  AddNightsOfNewNames(world, 40, 3);
  const Snapshot& snapshot = world.snapshot();
  std::vector<std::string> names;
  for (const SeriesId id : SeriesMaybeBetween(snapshot.catalog().Sorted(), snapshot.timeline(), Place(9), Place(10))) {
    names.push_back(snapshot.catalog()[id].scenario);
  }
  CHECK(names == std::vector<std::string>{std::string(kMix), "s0-10", "s0-9", "s1-10", "s1-9", "s2-10", "s2-9"});
}

TEST_CASE("a counter fails, and is cleared, among many that came and went") {
  World world;
  for (int night = 0; night < 60; ++night) {
    const std::string fresh = fmt::format("fresh-{}", night);
    if (night > 0) world.Merge(night);
    world.Night({{"rps", 1000}, {kCommitsFailed, night == 30 ? 1.0 : 0.0}, {kCommitsFailed, 0, fresh}});
  }
  CHECK(world.VerdictOf(30) == "failure");
  CHECK(world.Of(31).failures.empty());
  CHECK(world.Of(31).adjacent->counters_reported);
  const auto is_cleared = [](const Caveat& caveat) {
    const auto* of_series = std::get_if<SeriesCaveat>(&caveat);
    return of_series != nullptr && of_series->kind == SeriesCaveat::Kind::kFailedInBaseline;
  };
  CHECK(std::ranges::any_of(world.Of(31).adjacent->caveats, is_cleared));
}

}  // namespace
}  // namespace nightjar
