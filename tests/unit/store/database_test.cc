#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "store/copy.h"
#include "store/engine.h"
#include "store/lease.h"
#include "store/schema.h"
#include "support/checks.h"

namespace nightjar {

TEST_CASE_FIXTURE(Stored, "a write that fails stores nothing, and spares those that share its commit") {
  std::atomic<int> failures = 0;
  std::vector<std::thread> threads(8);
  for (int i = 0; i < 8; ++i) {
    threads[i] = std::thread([&, i] {
      for (int round = 0; round < 10; ++round) {
        try {
          store.database().Write([&](Connection& sql) {
            sql.Execute("INSERT INTO state VALUES ($1, $2, 'set')", {repo, fmt::format("{} {}", i, round)});
            if (i % 2 == 1) sql.Execute("SELECT * FROM absent");
          });
        } catch (const StoreError&) {
          ++failures;
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(failures == 40);
  for (int i = 0; i < 80; ++i) {
    CHECK(store.State(repo, fmt::format("{} {}", i % 8, i / 8)) == (i % 2 == 0 ? "set" : ""));
  }
}

TEST_CASE_FIXTURE(Stored, "a reader that follows two writers misses nothing") {
  Store second(location);
  std::thread odd([&] {
    for (int number = 1; number <= 60; number += 2) second.AddPulls(repo, {SomePull(number)});
  });
  FactsCursor cursor;
  size_t seen = 0;
  const auto follow = [&] {
    const NewFacts facts = store.FactsSince(repo, cursor).value_or(NewFacts{cursor});
    cursor = facts.cursor;
    seen += facts.pulls.size();
  };
  for (int number = 2; number <= 60; number += 2) {
    store.AddPulls(repo, {SomePull(number)});
    follow();
  }
  odd.join();
  follow();
  CHECK(seen == 60);
}

TEST_CASE_FIXTURE(Stored, "a database from a later release is refused") {
  CHECK(SchemaVersion(*Connect(location)) == LatestSchemaVersion());
  Connect(location)->Execute("INSERT INTO schema_versions VALUES (99)");
  CHECK_HOLDS(RefusalOf<StoreError>([&] { Store later(location); }), "format 99");
}

TEST_CASE_FIXTURE(Stored, "every table is among those that are copied") {
  const auto connection = Connect(location);
  const auto tables = connection->All(IsPostgresUrl(location) ? "SELECT 1 FROM pg_tables WHERE schemaname = 'public'"
                                                              : "SELECT 1 FROM sqlite_master WHERE type = 'table'");
  CHECK(tables.size() == StoreTables().size() + 1);
}

TEST_CASE_FIXTURE(Stored, "a backup restores whole, but only into an empty store") {
  store.AddPulls(repo, {SomePull(1)});
  store.AddResults(repo, OneRun(1), 1);
  store.Triage(repo, Acknowledging({PrNumber(1)}), {"dev", "meant", 7});
  store.Triage(repo, Deciding({{.kind = TriageDecision::Kind::kMute, .subject = "read", .until = 90}}),
               {"dev", "flaky", 8});
  store.SavePost(repo, {PostKind::kVerdict, PrNumber(1)}, {3});
  const StoreDigest saved = BackUp(store.database(), scratch / "backup");
  CHECK(saved.rows == 9);

  Store restored(NewDatabase(scratch));
  CHECK(Restore(scratch / "backup", restored.database(), scratch / "") == saved);
  CHECK(restored.FindPost(repo, {PostKind::kVerdict, PrNumber(1)}).value().remote_id == 3);
  CHECK(restored.FactsSince(repo, {}).value().cursor == All().cursor);
  CHECK(restored.FactsSince(repo, {}).value().decisions == std::vector{All().decisions.at(0)});
  CHECK_HOLDS(RefusalOf([&] { Restore(scratch / "backup", store.database(), scratch / ""); }), "already holds");
}

TEST_CASE_FIXTURE(Stored, "on PostgreSQL one holder has a repository's lease; SQLite leaves that to the file lock") {
  Lease first(location, repo);
  Lease second(location, repo);
  CHECK_FALSE(first.Held());
  CHECK(first.Acquire());
  CHECK(first.Held());
  CHECK(second.Acquire() == !IsPostgresUrl(location));
  CHECK(Lease(location, repo + 1).Acquire());
}

}  // namespace nightjar
