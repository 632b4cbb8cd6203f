#include <fmt/format.h>

#include "base/text.h"
#include "store/store.h"

namespace nightjar {

std::optional<StoredRepo> FindRepo(Connection& sql, const RepoKey& key) {
  std::optional<StoredRepo> by_name;
  for (const SqlRow& row : sql.All("SELECT id, current_name, forge_id, first_seen, name FROM repos ORDER BY id")) {
    const StoredRepo repo{row[0].Integer(), row[1].Text(), row[2].Optional<int64_t>(), row[3].Integer()};
    if (key.forge_id && repo.forge_id == key.forge_id) return repo;
    const bool named = row[4].Text() == Lower(key.name) || Lower(repo.current_name) == Lower(key.name);
    if (named && !by_name && (!key.forge_id || !repo.forge_id)) by_name = repo;
  }
  return by_name;
}

StoredRepo Store::Repo(const RepoKey& key, Time now) {
  std::optional<StoredRepo> repo;
  database_.Read([&](Connection& sql) { repo = FindRepo(sql, key); });
  if (repo && (repo->first_seen != 0 || now == 0)) return *repo;
  database_.Write([&](Connection& sql) {
    sql.LockSchema();
    if (!FindRepo(sql, key)) {
      const std::string unique = Lower(key.name) + (key.forge_id ? fmt::format(" {}", *key.forge_id) : "");
      sql.Execute("INSERT INTO repos VALUES ((SELECT COALESCE(MAX(id), 0) + 1 FROM repos), $1, $2, $3, 0, 0, 0)",
                  {unique, key.name, key.forge_id});
    }
    sql.Execute("UPDATE repos SET first_seen = $2 WHERE id = $1 AND first_seen = 0",
                {FindRepo(sql, key).value().id, now});
    repo = FindRepo(sql, key);
  });
  return repo.value();
}

void Store::SetFirstSeen(RepoId repo, Time time) {
  database_.Write([&](Connection& sql) {
    sql.Execute("UPDATE repos SET first_seen = $2 WHERE id = $1 AND (first_seen = 0 OR first_seen > $2)", {repo, time});
  });
}

void Store::IdentifyRepo(RepoId repo, int64_t forge_id, const std::string& current_name) {
  database_.Write([&](Connection& sql) {
    sql.Execute("UPDATE repos SET forge_id = $2, current_name = $3 WHERE id = $1", {repo, forge_id, current_name});
  });
}

}  // namespace nightjar
