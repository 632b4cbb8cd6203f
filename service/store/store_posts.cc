#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "store/statements.h"

namespace nightjar {
namespace {

// By PostContent::State.
constexpr std::array<std::string_view, 5> kContentNames = {"unknown", "requested", "current", "fixed", "retracted"};

constexpr std::string_view kSelectPosts =
    "SELECT kind, pr, branch, commit_id, serial, remote_id, content, fingerprint, settings_hash, announced, unsure, "
    "posted_at, evidence_hash FROM posts WHERE repo = $1";

SqlRow KeyCells(RepoId repo, const PostKey& key) {
  return {repo, Name(key.kind), key.pr.value_or(PrNumber()), key.branch, key.commit, key.serial};
}

std::pair<PostKey, Post> PostOfRow(const SqlRow& row) {
  const auto kind = ParsePostKind(row[0].Text());
  const auto* content = std::ranges::find(kContentNames, row[6].Text());
  if (!kind || content == kContentNames.end()) throw StoreError("a stored post is damaged; restore a backup");
  return {{*kind, PullIfPositive(row[1]), row[2].Text(), row[3].Text(), row[4].Integer()},
          {.remote_id = row[5].Optional<int64_t>(),
           .content = {static_cast<PostContent::State>(content - kContentNames.begin()), row[7].Text()},
           .settings_hash = row[8].OptionalText(),
           .announced = ParseVerdict(row[9].OptionalText().value_or("")),
           .unsure = row[10].Int() != 0,
           .posted_at = row[11].Optional<Time>(),
           .evidence_hash = row[12].OptionalText()}};
}

}  // namespace

std::optional<Post> Store::FindPost(RepoId repo, const PostKey& key) {
  static const std::string kSelect =
      fmt::format("{} AND kind = $2 AND pr = $3 AND branch = $4 AND commit_id = $5 AND serial = $6", kSelectPosts);
  std::optional<Post> post;
  database_.Read([&](Connection& sql) {
    sql.Run(kSelect, KeyCells(repo, key), [&](const SqlRow& row) { post = PostOfRow(row).second; });
  });
  return post;
}

Posts Store::SelectPosts(RepoId repo, const PostQuery& query) {
  std::string select(kSelectPosts);
  SqlRow parameters = {repo};
  const auto where = [&](std::string_view column, SqlValue value) {
    parameters.push_back(std::move(value));
    select += fmt::format(" AND {} = ${}", column, parameters.size());
  };
  if (query.kind) where("kind", Name(*query.kind));
  if (query.pr) where("pr", *query.pr);
  if (query.commit) where("commit_id", *query.commit);
  Posts posts;
  database_.Read(
      [&](Connection& sql) { sql.Run(select, parameters, [&](const SqlRow& row) { posts.insert(PostOfRow(row)); }); });
  return posts;
}

void Store::SavePost(RepoId repo, const PostKey& key, const Post& post) {
  SqlRow cells = KeyCells(repo, key);
  cells.insert(cells.end(),
               {post.remote_id, kContentNames.at(static_cast<size_t>(post.content.state)), post.content.fingerprint,
                post.settings_hash, post.announced ? SqlValue(Name(*post.announced)) : SqlValue(), post.unsure ? 1 : 0,
                post.posted_at, post.evidence_hash});
  database_.Write([&](Connection& sql) {
    sql.Execute(
        "INSERT INTO posts VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) "
        "ON CONFLICT (repo, kind, pr, branch, commit_id, serial) DO UPDATE SET remote_id = $7, content = $8, "
        "fingerprint = $9, settings_hash = $10, announced = $11, unsure = $12, posted_at = $13, evidence_hash = $14",
        cells);
  });
}

std::string Store::State(RepoId repo, const std::string& key) {
  std::string value;
  database_.Read([&](Connection& sql) {
    sql.Run("SELECT value FROM state WHERE repo = $1 AND name = $2", {repo, key},
            [&](const SqlRow& row) { value = row[0].Text(); });
  });
  return value;
}

void Store::SetState(RepoId repo, const std::string& key, const std::string& value) {
  database_.Write([&](Connection& sql) { WriteState(sql, repo, key, value); });
}

}  // namespace nightjar
