#include <doctest/doctest.h>

#include <algorithm>

#include "store/engine.h"

namespace nightjar {
namespace {

Results PrRunOf(int pr, bool untrusted, double value = 1, const std::string& commit = "abcdef0123") {
  Results results = OneRun(value, "8841", commit);
  results.runs[0].pr = PrNumber(pr);
  results.runs[0].untrusted = untrusted;
  return results;
}

}  // namespace

TEST_CASE_FIXTURE(Stored, "a PR keeps every head that it has had, and its last state, in any order of sightings") {
  const auto sighting = [](const char* head, Time at, std::optional<Time> closed_at = {}) {
    return ForgePull{{.head_commit = head, .closed_at = closed_at}, at};
  };
  std::vector<ForgePull> sightings = {sighting("aaaaaaa", 1), sighting("bbbbbbb", 2), sighting("bbbbbbb", 3, 3),
                                      sighting("bbbbbbb", 4)};
  const auto earlier = [](const ForgePull& a, const ForgePull& b) { return a.updated_at < b.updated_at; };
  int number = 0;
  do {
    ++number;
    for (ForgePull& seen : sightings) seen.number = PrNumber(number);
    store.AddPulls(repo, sightings);
    CHECK(store.AddPulls(repo, sightings) == 0);
  } while (std::next_permutation(sightings.begin(), sightings.end(), earlier));
  REQUIRE(All().pulls.size() == 24);
  for (const PullRequest& pull : All().pulls) {
    CHECK(pull == PullRequest{.number = pull.number, .head_commit = "bbbbbbb", .former_heads = {"aaaaaaa"}});
  }
}

TEST_CASE_FIXTURE(Stored, "a fork can neither take a trusted run's place, nor bring back a retracted one") {
  CHECK(store.AddResults(repo, PrRunOf(5, true), 1) == 1);
  CHECK(store.AddResults(repo, PrRunOf(5, true), 2) == 0);
  CHECK(store.AddResults(repo, PrRunOf(5, false), 3) == 1);
  CHECK(std::ranges::count_if(All().results.at(0).runs, &Run::untrusted) == 1);
  store.AddResults(repo, PrRunOf(6, false), 4);
  store.SetRetracted(repo, {.pr = PrNumber(6)}, true, {});
  CHECK(store.AddResults(repo, PrRunOf(6, true), 5) == 0);
}

TEST_CASE_FIXTURE(Stored, "a run that copies a nightly's commit and id is listed and retracted alone") {
  store.AddResults(repo, OneRun(1, "8841"), 1);
  store.AddResults(repo, PrRunOf(5, true), 2);
  Results by_branch = OneRun(1, "8841");
  by_branch.runs[0].branch = "topic";
  store.AddResults(repo, by_branch, 3);
  const RunPage second = store.ListRuns(repo, {.commit = "abcdef0"}, 1, 1);
  CHECK(second.total == 3);
  CHECK(second.runs.at(0).run.pr == PrNumber(5));
  CHECK(second.runs.at(0).samples == 1);

  RunFilter filter{.pr = PrNumber(5)};
  int picked = 1;
  SUBCASE("by its PR") {}
  SUBCASE("by its id") { filter = {.digest = second.runs.at(0).run.digest}; }
  SUBCASE("by its token") { filter = {.commit = "abcdef0", .name = "8841", .untrusted = true}; }
  SUBCASE("with the runs that name only its PR's branch") {
    filter.branch_of_pr = "topic";
    picked = 2;
  }
  CHECK(store.SetRetracted(repo, filter, true, {}) == picked);
  CHECK(store.ListRuns(repo, {.pr = PrNumber(5)}, 0, 9).runs.at(0).retracted);
  CHECK(store.KnownSeries(repo).size() == 1);
  CHECK(store.SetRetracted(repo, filter, false, {}) == picked);
}

TEST_CASE_FIXTURE(Stored, "a fork cannot make a nightly's commit ambiguous") {
  store.AddResults(repo, OneRun(1, "night"), 1);
  for (const char* commit : {"abcdef01230", "abcdef01231"}) store.AddResults(repo, PrRunOf(5, true, 1, commit), 2);
  CHECK(store.SetRetracted(repo, {"abcdef0123", "night"}, true, {}) == 1);
}

TEST_CASE_FIXTURE(Stored, "only nightlies say which series are in force, and the one that gave a unit is found") {
  store.AddResults(repo, PrRunOf(5, false), 1);
  store.AddResults(repo, OneRun(1, "night"), 2);
  const auto in_requests = [](const Series& series) { return series.unit == "req/s"; };
  CHECK(store.FindNightlyWith(repo, {"master"}, in_requests).value().id == "night");
  const FactsCursor cursor = All().cursor;
  store.SetRetracted(repo, {"abcdef0", "night"}, true, {});
  CHECK(store.FactsSince(repo, cursor).value().series_in_force.value().empty());
  CHECK_FALSE(store.FindNightlyWith(repo, {"master"}, in_requests));
}

TEST_CASE_FIXTURE(Stored, "deleted runs are withdrawn, and their series go with the last of them") {
  const auto lists = [&] { return Connect(location)->All("SELECT 1 FROM series_lists").size(); };
  for (const int pr : {5, 6}) store.AddResults(repo, PrRunOf(pr, true), 1);
  const NewFacts before = All();
  for (const Run& run : before.results.at(0).runs) {
    CHECK(lists() == 1);
    CHECK(store.DeleteRuns(repo, std::vector{run.digest}, {"nightjar", "old", 2}) == 1);
  }
  CHECK(lists() == 0);
  CHECK(store.FactsSince(repo, before.cursor).value().withdrawn_runs.size() == 2);
  CHECK(store.AuditLog(repo).at(0).action == "expire");
}

}  // namespace nightjar
