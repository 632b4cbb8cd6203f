#include <doctest/doctest.h>

#include "base/error.h"
#include "store/encoding.h"
#include "store/engine.h"
#include "support/checks.h"

namespace nightjar {

TEST_CASE_FIXTURE(Stored, "facts come back whole after a restart") {
  MESSAGE(std::string(IsPostgresUrl(location) ? "on PostgreSQL" : "on SQLite"));
  ForgePull pull = SomePull(7);
  pull.title = "'); DROP TABLE pulls; -- é $1 \\";
  store.AddPulls(repo, {pull});
  Results results = OneRun(-0.1, "run 1");
  results.runs[0].samples.push_back({0, 1e308});
  results.runs[0].pr = PrNumber(7);
  results.runs[0].testbed = "arm";
  results.runs[0].machine = "Neoverse V2";
  results.runs[0].time = -5;
  store.AddResults(repo, results, 200);

  const NewFacts facts = Store(location).FactsSince(repo, {}).value();
  CHECK(facts.pulls == std::vector<PullRequest>{pull});
  const Results& read = facts.results.at(0);
  CHECK(EncodeSeries(read.series) == EncodeSeries(results.series));
  CHECK(read.runs.at(0).samples == results.runs[0].samples);
  CHECK(read.runs[0].time == -5);
  CHECK(read.runs[0].pr == PrNumber(7));
  CHECK(read.runs[0].testbed == "arm");
  CHECK(read.runs[0].machine == "Neoverse V2");
  CHECK(read.runs[0].id == "run 1");
  CHECK(read.runs[0].received_at == 200);
}

TEST_CASE_FIXTURE(Stored, "a reader is given only what is new, and only its own repository's") {
  store.AddResults(repo, OneRun(1), 1);
  const FactsCursor cursor = All().cursor;
  store.AddPulls(store.Repo({"acme/other"}, 1).id, {SomePull(1)});
  CHECK_FALSE(store.FactsSince(repo, cursor));
  store.AddResults(repo, OneRun(2), 2);
  const NewFacts facts = store.FactsSince(repo, cursor).value();
  CHECK_FALSE(facts.from_scratch);
  CHECK(facts.pulls.empty());
  REQUIRE(facts.results.at(0).runs.size() == 1);
  CHECK(facts.results[0].runs[0].samples[0].value == 2);
}

TEST_CASE_FIXTURE(Stored,
                  "a run sent again is stored once, even from another file; another value is a further sample") {
  CHECK(store.AddResults(repo, OneRun(1), 1) == 1);
  Results other_file = OneRun(1);
  other_file.series.insert(other_file.series.begin(), Series{"unused", "", "rps"});
  other_file.runs[0].samples[0].series = 1;
  CHECK(store.AddResults(repo, other_file, 2) == 0);
  CHECK(store.AddResults(repo, OneRun(2), 3) == 1);
  CHECK(RunCount() == 2);
  CHECK(store.KnownSeries(repo).size() == 1);
}

TEST_CASE_FIXTURE(Stored, "sightings of a PR give the same in either order") {
  ForgePull later = SomePull(1, 20);
  later.title = "Renamed";
  later.merge_commit = "";
  later.commit_count.reset();
  store.AddPulls(repo, {SomePull(1), later});
  later.number = PrNumber(2);
  store.AddPulls(repo, {later, SomePull(2)});
  CHECK(store.AddPulls(repo, {SomePull(1), later}) == 0);
  REQUIRE(All().pulls.size() == 2);
  for (const PullRequest& pull : All().pulls) {
    CHECK(pull.title == "Renamed");
    CHECK(pull.merge_commit == "abcdef0123");
    CHECK(pull.commit_count == 2);
  }
}

TEST_CASE_FIXTURE(Stored, "a retracted run stays out when it is sent again, and can be restored") {
  store.AddResults(repo, OneRun(1, "bad"), 1);
  store.AddResults(repo, OneRun(2, "good"), 1);
  const NewFacts before = All();
  CHECK(store.SetRetracted(repo, {"1111111", "bad"}, true, {}) == 0);
  CHECK(store.SetRetracted(repo, {"abcdef0123456", "bad"}, true, {"dev", "wrong machine", 9}) == 1);
  const NewFacts since = store.FactsSince(repo, before.cursor).value();
  CHECK_FALSE(since.from_scratch);
  CHECK(since.results.empty());
  CHECK(since.withdrawn_runs == std::set{before.results.at(0).runs.at(0).digest});
  CHECK(store.AddResults(repo, OneRun(1, "bad"), 2) == 0);
  CHECK(RunCount() == 1);
  CHECK(store.SetRetracted(repo, {"abcdef0", ""}, false, {"dev", "it was right", 10}) == 1);
  CHECK(RunCount() == 2);
  const std::vector<AuditEntry> log = store.AuditLog(repo);
  REQUIRE(log.size() == 2);
  CHECK(log[0].action == "restore");
  CHECK(log[1].why == "wrong machine");
}

TEST_CASE_FIXTURE(Stored, "retracted runs are listed by their arrival") {
  for (const Time at : {1, 2, 3, 4}) store.AddResults(repo, OneRun(1, std::to_string(at)), at);
  for (const char* run : {"1", "2", "3"}) store.SetRetracted(repo, {"abcdef0", run}, true, {});
  const std::vector<Run> runs = store.RetractedSince(repo, 1);
  REQUIRE(runs.size() == 2);
  CHECK(runs[0].received_at == 3);
  CHECK(runs[1].received_at == 2);
}

TEST_CASE_FIXTURE(Stored, "an ambiguous prefix retracts nothing") {
  for (const char* commit : {"abcdef01", "abcdef0123", "abcdef0999"}) store.AddResults(repo, OneRun(1, "", commit), 1);
  CHECK_THROWS_AS(store.SetRetracted(repo, {"abcdef0", ""}, true, {}), InputError);
  CHECK(RunCount() == 3);
  CHECK(store.SetRetracted(repo, {"abcdef01", ""}, true, {}) == 2);
}

TEST_CASE_FIXTURE(Stored, "an upload is held against the series that were stored since it was checked") {
  const SeriesCheck refusing{All().cursor.seq,
                             [](const std::vector<Series>& newer) { throw ConflictError(newer.at(0).unit); }};
  CHECK(store.AddResults(repo, OneRun(1, "first"), 1, refusing) == 1);
  Results other_unit = OneRun(2, "second");
  other_unit.series[0].unit = "B";
  CHECK_THROWS_WITH(store.AddResults(repo, other_unit, 1, refusing), "req/s");
  CHECK(RunCount() == 1);
  CHECK(store.AddResults(repo, other_unit, 1, SeriesCheck{All().cursor.seq, refusing.fits}) == 1);
}

TEST_CASE_FIXTURE(Stored, "a source replaces its own runs only, and a retraction outlasts that") {
  store.AddResults(repo, OneRun(9, "a"), 1);
  store.ReplaceRuns(repo, "warehouse", OneRun(1, "a"), "cursor", "1");
  store.ReplaceRuns(repo, "warehouse", OneRun(2, "a"), "cursor", "2");
  CHECK(store.State(repo, "cursor") == "2");
  CHECK(RunCount() == 2);
  CHECK(All().results.at(1).runs.at(0).samples[0].value == 2);
  store.SetRetracted(repo, {"abcdef0", "a"}, true, {});
  store.ReplaceRuns(repo, "warehouse", OneRun(3, "a"), "cursor", "3");
  CHECK(RunCount() == 0);
}

TEST_CASE_FIXTURE(Stored, "a warehouse's scenarios that were stored with their backend are read without it") {
  Results stored = OneRun(1, "a");
  stored.series = {{"read-fault[rocks]", "rocks", "rps"}, {"read-fault[default]", "", "rps"}};
  store.ReplaceRuns(repo, "warehouse", stored, "cursor", "1");
  store.Triage(repo, Acknowledging({.pr = PrNumber(4), .changes = {{SeriesKey("read-fault[rocks]", "rocks", "rps")}}}),
               {"dev", "meant", 7});
  const NewFacts facts = All();
  CHECK(EncodeSeries(facts.results.at(0).series) ==
        EncodeSeries({{"read-fault", "rocks", "rps"}, {"read-fault", "default", "rps"}}));
  CHECK(facts.acknowledgements.at(0).changes.back().series == SeriesKey("read-fault", "rocks", "rps"));

  // Read again under today's names, it takes the old one's place.
  stored.series = facts.results[0].series;
  store.ReplaceRuns(repo, "warehouse", stored, "cursor", "2");
  CHECK(RunCount() == 1);
}

TEST_CASE_FIXTURE(Stored, "an upload's brackets are a benchmark's parameters, and stay") {
  Results uploaded = OneRun(1);
  uploaded.series = {{"test_sort[random]", "", "time"}};
  store.AddResults(repo, uploaded, 1);
  CHECK(All().results.at(0).series.at(0).scenario == "test_sort[random]");
}

TEST_CASE_FIXTURE(Stored, "a run that differs from its digest is named, and is never read") {
  store.AddResults(repo, OneRun(1, "night"), 1);
  const auto sql = Connect(location);
  CHECK(CheckStore(*sql) == 1);
  SUBCASE("zeros in its samples") { sql->Execute("UPDATE runs SET samples = $1", {Blob{EncodeSamples({{0, 0}})}}); }
  SUBCASE("samples cut short") { sql->Execute("UPDATE runs SET samples = $1", {Blob{"short"}}); }
  SUBCASE("another time") { sql->Execute("UPDATE runs SET run_time = 0"); }
  SUBCASE("zeros in its series") { sql->Execute("UPDATE series_lists SET series = $1", {Blob{std::string(20, '\0')}}); }
  SUBCASE("no series") { sql->Execute("DELETE FROM series_lists"); }
  CHECK_HOLDS(RefusalOf<StoreError>([&] { CheckStore(*sql); }), R"("night" of commit "abcdef0123" does not match)");
  CHECK_THROWS_AS(All(), StoreError);

  store.SetRetracted(repo, {"abcdef0", "night"}, true, {});
  store.AddResults(repo, OneRun(1, "sent again"), 2);
  CHECK(CheckStore(*sql) == 1);
  CHECK(RunCount() == 1);
}

TEST_CASE_FIXTURE(Stored, "a rollback is noticed even if as many writes follow as were lost") {
  store.AddPulls(repo, {SomePull(1), SomePull(2)});
  const FactsCursor cursor = All().cursor;
  for (const char* undo : {"DELETE FROM pulls WHERE number = 2", "UPDATE repos SET seq = seq - 1"}) {
    Connect(location)->Execute(undo);
  }
  store.AddPulls(repo, {SomePull(3)});
  const NewFacts facts = store.FactsSince(repo, cursor).value_or(NewFacts());
  CHECK(facts.from_scratch);
  CHECK(facts.pulls.size() == 2);
}

TEST_CASE_FIXTURE(Stored, "acknowledgements are kept, withdrawn and logged") {
  const std::vector<AcceptedChange> changes = {{SeriesKey("read", "", "rps"), 21.5}, {SeriesKey("write", "", "rps")}};
  store.Triage(repo, Acknowledging({.pr = PrNumber(4), .changes = changes}), {"dev", "meant", 7});
  const NewFacts facts = All();
  CHECK(facts.acknowledgements.at(0).changes == changes);
  CHECK(facts.acknowledgements[0].verdict == Verdict::kRegression);
  CHECK(store.Triage(repo, Reopening(PrNumber(4)), {"dev", "it was not", 8}));
  CHECK_FALSE(store.Triage(repo, Reopening(PrNumber(4)), {}));
  CHECK(store.FactsSince(repo, facts.cursor).value().reopened == std::vector{PrNumber(4)});
  CHECK(store.AuditLog(repo).size() == 2);
}

TEST_CASE_FIXTURE(Stored, "a command that was carried out does not come back with its webhook") {
  store.AddCommand(repo, {5'000'000'000, PrNumber(1), "dev", "recheck"});
  store.AddCommand(repo, {0, PrNumber(2), "the API", "recheck"});
  store.CloseCommand(repo, 5'000'000'000);
  store.AddCommand(repo, {5'000'000'000, PrNumber(1), "dev", "recheck"});
  REQUIRE(store.OpenCommands(repo).size() == 1);
  CHECK(store.OpenCommands(repo)[0].id < 0);
}

TEST_CASE_FIXTURE(Stored, "posts are found by their key, and by any part of it") {
  const Post post{5'000'000'000, {PostContent::State::kCurrent, "content"}, "settings", Verdict::kWatch, true, 30,
                  "evidence"};
  const PostKey probe{.kind = PostKind::kProbe, .commit = "a"};
  const PostKey verdict{PostKind::kVerdict, PrNumber(1)};
  store.SavePost(repo, probe, {});
  CHECK(store.FindPost(repo, probe) == Post());
  store.SavePost(repo, probe, post);
  store.SavePost(repo, verdict, post);
  CHECK(store.FindPost(repo, probe) == post);
  CHECK_FALSE(store.FindPost(repo, {.kind = PostKind::kProbe, .commit = "b"}));
  CHECK(store.SelectPosts(repo, {PostKind::kProbe}) == Posts{{probe, post}});
  CHECK(store.SelectPosts(repo, {.pr = PrNumber(1)}) == Posts{{verdict, post}});
  CHECK(store.SelectPosts(repo, {.commit = "%"}).empty());
}

TEST_CASE_FIXTURE(Stored, "an open PR is stored, and a merge is never undone") {
  ForgePull open = SomePull(1, 20);
  open.merged_at.reset();
  open.merge_commit = "7777777777";
  store.AddPulls(repo, {open});
  CHECK_FALSE(All().pulls.at(0).Merged());
  store.AddPulls(repo, {SomePull(1, 10), open});
  CHECK(All().pulls == std::vector<PullRequest>{SomePull(1)});
}

TEST_CASE_FIXTURE(Stored, "the same values from another testbed or machine are another run") {
  Results results = OneRun(1);
  CHECK(store.AddResults(repo, results, 1) == 1);
  results.runs[0].testbed = "arm";
  CHECK(store.AddResults(repo, results, 1) == 1);
  std::swap(results.runs[0].testbed, results.runs[0].machine);
  CHECK(store.AddResults(repo, results, 1) == 1);
  CHECK(store.AddResults(repo, results, 1) == 0);
}

TEST_CASE_FIXTURE(Stored, "a run that was stored before its file's machine was read is still one run") {
  Results results = OneRun(1);
  CHECK(store.AddResults(repo, results, 1) == 1);
  results.runs[0].machine = "Fastchip";
  results.runs[0].machine_from_file = true;
  CHECK(store.AddResults(repo, results, 2) == 0);
  results.runs[0].samples[0].value += 1;
  CHECK(store.AddResults(repo, results, 3) == 1);
  results.runs[0].machine = "Slowchip";
  CHECK(store.AddResults(repo, results, 4) == 1);
}

TEST_CASE_FIXTURE(Stored, "the forge's id tells apart two repositories that have had one name") {
  CHECK(store.Repo({"acme/keeper", 42}, 999).id == repo);
  store.IdentifyRepo(repo, 42, "acme/keeper");
  const StoredRepo second = store.Repo({"acme/keeper", 43}, 999);
  CHECK(second.id != repo);
  CHECK(second.forge_id == 43);
  CHECK(store.Repo({"acme/keeper", 43}, 1000).id == second.id);
  CHECK(store.Repo({"acme/keeper"}, 1000).id == repo);
}

TEST_CASE_FIXTURE(Stored, "only the service's first sight of a repository counts") {
  CHECK(store.Repo({"acme/imported"}, 0).first_seen == 0);
  CHECK(store.Repo({"acme/imported"}, 500).first_seen == 500);
  CHECK(store.Repo({"acme/imported"}, 600).first_seen == 500);
}

TEST_CASE_FIXTURE(Stored, "a repository keeps its facts under a new name") {
  store.IdentifyRepo(repo, 42, "Acme/Warden");
  for (const char* name : {"ACME/keeper", "acme/warden"}) {
    const StoredRepo found = store.Repo({name}, 999);
    CHECK(found.id == repo);
    CHECK(found.first_seen == 100);
    CHECK(found.forge_id == 42);
  }
}

TEST_CASE("the stored bytes are those of format 1") {
  using namespace std::string_literals;
  CHECK(EncodeSamples({{1, 2.0}}) == "\1\0\0\0\0\0\0\0\0\0\0\x40"s);
  CHECK(EncodeSeries({{"s", "", "m", "B", Direction::kLower}}) == "\1\0\0\0s\0\0\0\0\1\0\0\0m\1\0\0\0B\5\0\0\0lower"s);
  const Results results{{{"a", "", "m"}, {"b", "", "m"}},
                        {{"abcdef0123", 50, "id", "main", PrNumber(7), {{1, 3}, {0, 2}, {1, 1}}}}};
  RunDigester digester;
  CHECK(RunDigester::DigestOf(results.runs[0], digester.NamesOf(results.series)) == "0d6f2ec34d297b5929f0a473a2587444");
  CHECK_THROWS_AS(DecodeSamples(EncodeSamples({{1, 2.0}}), 1, 1), StoreError);
  CHECK_THROWS_AS(DecodeSamples("\0\0\0\0\0"s, 1, 1), StoreError);
  CHECK_THROWS_AS(DecodeSeries("\xff\0\0\0"s, 1), StoreError);
  CHECK_HOLDS(RefusalOf<StoreError>([] { DecodeSeries("", kSeriesVersion + 1); }), "later release");
}

}  // namespace nightjar
