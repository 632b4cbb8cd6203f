#include <doctest/doctest.h>

#include <algorithm>
#include <regex>

#include "base/file.h"
#include "store/copy.h"
#include "store/engine.h"
#include "store/schema.h"

namespace nightjar {
namespace {

constexpr RepoId kRepo = 1;
const std::string kFirstNightly = "c61846ded0414added5707d993d627d42704ebf9";
const std::string kSecondNightly = "04ff9d69ccad704002fefc3ec5b6f31d5cc8ecd7";
const std::string kRetractedNightly = "76302db573c802c1433fd451bf2fb52e80c0d631";

// A fixture is SQLite's dump. PostgreSQL differs only in how it spells blobs.
void LoadFormat(int format, const std::string& location) {
  const auto sql = Connect(location);
  const std::string dump = ReadFile(fmt::format("{}/fixtures/format-{}.sql", NIGHTJAR_TESTS_DIR, format));
  for (const std::string_view line : Split(Trim(dump), '\n')) {
    if (line.starts_with("--")) continue;
    std::string statement = std::regex_replace(std::string(line), std::regex("BLOB"), std::string(sql->BlobType()));
    if (IsPostgresUrl(location)) statement = std::regex_replace(statement, std::regex("X'"), "'\\x");
    sql->Execute(statement);
  }
  REQUIRE(SchemaVersion(*sql) == format);
  CHECK(CheckStore(*sql) == (format == 1 ? 4 : 2));
}

void CheckFacts(Store& store) {
  const NewFacts facts = store.FactsSince(kRepo, {}).value();
  REQUIRE(facts.pulls.size() == 3);
  CHECK(std::ranges::all_of(facts.pulls, &PullRequest::Merged));
  std::vector<double> values;
  for (const Results& results : facts.results) {
    for (const Run& run : results.runs) values.push_back(run.samples.at(0).value);
    CHECK(store.AddResults(kRepo, results, 1) == 0);
  }
  std::ranges::sort(values);
  CHECK(values == std::vector<double>{400, 1000, 1000, 1100});
  CHECK(store.RetractedSince(kRepo, 0).at(0).commit == kRetractedNightly);
  CHECK(facts.acknowledgements.at(0).why == "the price of checksums");
  CHECK(facts.acknowledgements[0].changes == std::vector<AcceptedChange>{{SeriesKey("prod-mix-no-fault", "", "rps")}});
  CHECK(store.AuditLog(kRepo).size() == 2);
  CHECK(store.OpenCommands(kRepo).empty());
  CHECK(store.State(kRepo, "merges polled") == "1777900020");
}

void CheckPosts(Store& store) {
  using State = PostContent::State;
  const Posts posts = store.SelectPosts(kRepo, {});
  CHECK(posts.size() == 23);
  CHECK(posts.at({PostKind::kVerdict, PrNumber(2)}) == Post{5'000'000'003,
                                                            {State::kCurrent, "f7b5c85f19e108483162abbc"},
                                                            "af09a43debc0-2760eb4fdfdf-b556cf",
                                                            Verdict::kRegression,
                                                            false,
                                                            1'798'320'744,
                                                            "8eb5dee103545f4b541a4b3a"});
  CHECK(posts.at({PostKind::kRegressionAlert, PrNumber(3)}).content.state == State::kFixed);
  CHECK_FALSE(posts.at({PostKind::kLabel, PrNumber(4)}).MayExist());
  CHECK(posts.at({PostKind::kSummary, {}, "master", kRetractedNightly}).content.state == State::kRetracted);
  for (const PostKey& key :
       std::vector<PostKey>{{PostKind::kCheck, PrNumber(2)},
                            {PostKind::kSlackSummary, {}, "master", kFirstNightly},
                            {PostKind::kSlackFailure, {}, "master", kRetractedNightly},
                            {PostKind::kSilence, {}, "master", kSecondNightly},
                            {PostKind::kSlackSilence, {}, "master", kSecondNightly},
                            {.kind = PostKind::kProbe, .commit = "bbdc1dc46bfcc7aa18d9e6c0686c07932fd76121"},
                            {.kind = PostKind::kReply, .serial = 5'000'000'008},
                            {PostKind::kIssueAudience},
                            {PostKind::kSlackAudience}}) {
    CHECK_MESSAGE(posts.at(key).posted_at, Name(key));
  }
}

TEST_CASE("a store of format 1 opens whole") {
  const Scratch scratch;
  const std::string location = NewDatabase(scratch);
  SUBCASE("in place") { LoadFormat(1, location); }
  SUBCASE("from a backup") {
    LoadFormat(1, scratch / "backup");
    Restore(scratch / "backup", Store(location).database(), scratch / "");
    CHECK(SchemaVersion(*Connect(scratch / "backup")) == 1);
  }
  Store store(location);
  CHECK(SchemaVersion(*Connect(location)) == LatestSchemaVersion());
  CHECK(store.Repo({"acme/keeper"}, 1).first_seen == 1'798'320'738);
  CheckFacts(store);
  CheckPosts(store);
}

TEST_CASE("a store of format 2 opens whole, and takes decisions") {
  const Scratch scratch;
  const std::string location = NewDatabase(scratch);
  SUBCASE("in place") { LoadFormat(2, location); }
  SUBCASE("from a backup") {
    LoadFormat(2, scratch / "backup");
    Restore(scratch / "backup", Store(location).database(), scratch / "");
  }
  Store store(location);
  CHECK(SchemaVersion(*Connect(location)) == LatestSchemaVersion());
  const NewFacts facts = store.FactsSince(kRepo, {}).value();
  CHECK(facts.pulls.size() == 1);
  CHECK(facts.acknowledgements.at(0).changes ==
        std::vector<AcceptedChange>{{SeriesKey("prod-mix-no-fault", "", "rps"), 30}});
  CHECK(store.FindPost(kRepo, {PostKind::kVerdict, PrNumber(2)}).value().remote_id == 5'000'000'001);
  const ChatCommand waiting = store.OpenCommands(kRepo).at(0);
  CHECK(waiting.line == "reopen");
  CHECK_FALSE(waiting.on_issue);
  CHECK_FALSE(store.ProgressOf(kRepo, waiting.id).receipt);

  store.Triage(kRepo, Deciding({{TriageDecision::Kind::kRetire, "read"}}), {"dev", "removed", 9});
  CHECK(store.FactsSince(kRepo, facts.cursor).value().decisions.at(0).why == "removed");
  CHECK(store.AuditLog(kRepo).size() == 3);
}

TEST_CASE("a migration that fails leaves format 1 as it was") {
  const Scratch scratch;
  const std::string location = NewDatabase(scratch);
  LoadFormat(1, location);
  Connect(location)->Execute("UPDATE posts SET name = 'unheard-of' WHERE name = 'check:4'");
  CHECK_THROWS_AS(Store{location}, StoreError);
  CHECK(SchemaVersion(*Connect(location)) == 1);
  CHECK(Connect(location)->All("SELECT name FROM posts").size() == 23);
}

}  // namespace
}  // namespace nightjar
