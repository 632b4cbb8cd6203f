#include "store/schema.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "store/format_1_posts.h"

namespace nightjar {
namespace {

// `seq` counts a repository's writes, so that a process can ask for what is new. `epoch` moves when the store is found
// to have been rolled back.
constexpr std::string_view kFormat1 = R"(
CREATE TABLE repos (
  id BIGINT PRIMARY KEY, name TEXT NOT NULL UNIQUE, current_name TEXT NOT NULL, forge_id BIGINT,
  first_seen BIGINT NOT NULL, seq BIGINT NOT NULL, epoch BIGINT NOT NULL);
CREATE TABLE pulls (
  repo BIGINT NOT NULL, number BIGINT NOT NULL, seq BIGINT NOT NULL, title TEXT NOT NULL, merged_at BIGINT NOT NULL,
  merge_commit TEXT NOT NULL, base TEXT NOT NULL, head_branch TEXT NOT NULL, head_commit TEXT NOT NULL,
  commit_count BIGINT, updated_at BIGINT NOT NULL, PRIMARY KEY (repo, number));
CREATE INDEX pulls_by_seq ON pulls (repo, seq);
CREATE TABLE series_lists (digest TEXT PRIMARY KEY, series {blob} NOT NULL);
CREATE TABLE runs (
  repo BIGINT NOT NULL, digest TEXT NOT NULL, seq BIGINT NOT NULL, commit_id TEXT NOT NULL, name TEXT NOT NULL,
  run_id TEXT NOT NULL, run_time BIGINT, branch TEXT NOT NULL, pr BIGINT, source TEXT NOT NULL,
  received_at BIGINT NOT NULL, retracted BIGINT NOT NULL, series_list TEXT NOT NULL, samples {blob} NOT NULL,
  PRIMARY KEY (repo, digest));
CREATE INDEX runs_by_seq ON runs (repo, seq);
CREATE INDEX runs_by_name ON runs (repo, name);
CREATE TABLE acknowledgements (
  repo BIGINT NOT NULL, pr BIGINT NOT NULL, seq BIGINT NOT NULL, who TEXT NOT NULL, why TEXT NOT NULL,
  made_at BIGINT NOT NULL, verdict TEXT NOT NULL, series {blob} NOT NULL, withdrawn BIGINT NOT NULL,
  PRIMARY KEY (repo, pr));
CREATE TABLE audit (
  repo BIGINT NOT NULL, seq BIGINT NOT NULL, made_at BIGINT NOT NULL, action TEXT NOT NULL, subject TEXT NOT NULL,
  who TEXT NOT NULL, why TEXT NOT NULL, PRIMARY KEY (repo, seq));
CREATE TABLE commands (
  repo BIGINT NOT NULL, id BIGINT NOT NULL, pr BIGINT NOT NULL, who TEXT NOT NULL, line TEXT NOT NULL,
  done BIGINT NOT NULL, PRIMARY KEY (repo, id));
CREATE INDEX commands_by_done ON commands (repo, done);
CREATE TABLE posts (
  repo BIGINT NOT NULL, name TEXT NOT NULL, remote_id BIGINT NOT NULL, content_hash TEXT NOT NULL,
  settings_hash TEXT NOT NULL, announced TEXT NOT NULL, unsure BIGINT NOT NULL, posted_at BIGINT NOT NULL,
  evidence_hash TEXT NOT NULL, PRIMARY KEY (repo, name));
CREATE TABLE state (repo BIGINT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (repo, name))
)";

// An open PR has `merged` 0, and its `merged_at` means nothing. `blob_version` says how the row's blob is encoded.
// A post's `pr` is 0 where it has none, as a key cannot be null.
constexpr std::string_view kFormat2 = R"(
ALTER TABLE pulls ADD COLUMN merged BIGINT NOT NULL DEFAULT 1;
ALTER TABLE runs ADD COLUMN testbed TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN machine TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN blob_version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE series_lists ADD COLUMN blob_version BIGINT NOT NULL DEFAULT 1;
ALTER TABLE acknowledgements ADD COLUMN blob_version BIGINT NOT NULL DEFAULT 1;
CREATE TABLE withdrawals (
  repo BIGINT NOT NULL, seq BIGINT NOT NULL, digest TEXT NOT NULL, series_list TEXT NOT NULL,
  PRIMARY KEY (repo, seq, digest));
ALTER TABLE posts RENAME TO format_1_posts;
CREATE TABLE posts (
  repo BIGINT NOT NULL, kind TEXT NOT NULL, pr BIGINT NOT NULL, branch TEXT NOT NULL, commit_id TEXT NOT NULL,
  serial BIGINT NOT NULL, remote_id BIGINT, content TEXT NOT NULL, fingerprint TEXT NOT NULL, settings_hash TEXT,
  announced TEXT, unsure BIGINT NOT NULL, posted_at BIGINT, evidence_hash TEXT,
  CONSTRAINT posts_by_key PRIMARY KEY (repo, kind, pr, branch, commit_id, serial));
CREATE INDEX posts_by_pr ON posts (repo, pr);
CREATE INDEX posts_by_commit ON posts (repo, commit_id)
)";

// A PR's `reverts` holds numbers, and its `former_heads` commits, with spaces between them. Earlier formats did not
// record which token sent a run. Their runs are `pr_only`, which matters only for those of a merge queue, and are not
// `untrusted`, as the heads that would confirm them were not kept.
// A decision's `seq` is also its order. A command's last five columns fill as it is carried out and answered;
// `regressions` holds ids with spaces between them.
constexpr std::string_view kFormat3 = R"(
ALTER TABLE pulls ADD COLUMN reverts TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD COLUMN pr_only BIGINT NOT NULL DEFAULT 1;
ALTER TABLE pulls ADD COLUMN former_heads TEXT NOT NULL DEFAULT '';
ALTER TABLE pulls ADD COLUMN closed_at BIGINT;
ALTER TABLE runs ADD COLUMN untrusted BIGINT NOT NULL DEFAULT 0;
CREATE INDEX runs_by_pr ON runs (repo, pr);
CREATE INDEX runs_by_list ON runs (series_list);
CREATE TABLE decisions (
  repo BIGINT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, seq BIGINT NOT NULL, who TEXT NOT NULL,
  why TEXT NOT NULL, made_at BIGINT NOT NULL, pr BIGINT, pre_commit TEXT NOT NULL, post_commit TEXT NOT NULL,
  series {blob} NOT NULL, blob_version BIGINT NOT NULL, since_time BIGINT, until_time BIGINT,
  withdrawn BIGINT NOT NULL, PRIMARY KEY (repo, kind, subject));
ALTER TABLE commands ADD COLUMN on_issue BIGINT NOT NULL DEFAULT 0;
ALTER TABLE commands ADD COLUMN deed TEXT;
ALTER TABLE commands ADD COLUMN regressions TEXT;
ALTER TABLE commands ADD COLUMN series TEXT;
ALTER TABLE commands ADD COLUMN reply TEXT;
ALTER TABLE commands ADD COLUMN answered_at BIGINT;
CREATE INDEX commands_by_author ON commands (repo, who, answered_at)
)";

struct Migration {
  std::string_view script;
  void (*finish)(Connection&) = nullptr;  // What SQL cannot say in a way that both engines take.
};

// Migration N is entry N - 1. One that has been released never changes: add another.
constexpr std::array<Migration, 3> kMigrations = {{{kFormat1}, {kFormat2, MoveFormat1Posts}, {kFormat3}}};

}  // namespace

int LatestSchemaVersion() { return static_cast<int>(kMigrations.size()); }

int SchemaVersion(Connection& connection) {
  if (!connection.HasTable("schema_versions")) return 0;
  const int found = connection.All("SELECT MAX(version) FROM schema_versions").at(0).at(0).Optional<int>().value_or(0);
  if (found > LatestSchemaVersion()) {
    throw StoreError(fmt::format("the database has format {}, but this release knows only {}; run a later release",
                                 found, LatestSchemaVersion()));
  }
  return found;
}

void Migrate(Connection& connection) {
  // An up-to-date store opens without a write, and so also on a full disk.
  if (SchemaVersion(connection) == LatestSchemaVersion()) return;
  connection.BeginWrite();
  connection.LockSchema();
  connection.Execute("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)");
  for (int next = SchemaVersion(connection) + 1; next <= LatestSchemaVersion(); ++next) {
    const Migration& migration = kMigrations.at(next - 1);
    const std::string script = fmt::format(fmt::runtime(migration.script), fmt::arg("blob", connection.BlobType()));
    for (const std::string_view statement : Split(script, ';')) connection.Execute(std::string(statement));
    if (migration.finish != nullptr) migration.finish(connection);
    connection.Execute("INSERT INTO schema_versions VALUES ($1)", {next});
  }
  connection.Execute("COMMIT");
}

std::vector<std::string> StoreTables() {
  return {"repos",     "pulls", "series_lists", "runs",  "withdrawals", "acknowledgements",
          "decisions", "audit", "commands",     "posts", "state"};
}

}  // namespace nightjar
