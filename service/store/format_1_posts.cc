#include "store/format_1_posts.h"

#include <fmt/format.h>

#include "base/text.h"

// A migration must give the same rows for ever, so this spells format 2 out and does not use today's types.

namespace nightjar {
namespace {

// The cells kind, pr, branch, commit_id and serial. A branch's name cannot hold a colon.
SqlRow KeyCellsOfName(const std::string& name) {
  const std::vector<std::string_view> parts = Split(name, ':');
  const std::string kind(parts[0]);
  const std::optional<int64_t> number = parts.size() > 1 ? ParseInteger(parts[1]) : std::nullopt;
  if (parts.size() == 2) {
    if (number && (kind == "verdict" || kind == "label" || kind == "check")) return {kind, number, "", "", 0};
    if (number && kind == "reply") return {kind, 0, "", "", number};
    if (kind == "bisect") return {kind, 0, "", parts[1], 0};
    if (kind == "audience") return {fmt::format("{}-audience", parts[1]), 0, "", "", 0};
  }
  if (parts.size() == 3) {
    if (number && kind == "alert") return {fmt::format("{}-alert", parts[2]), number, "", "", 0};
    if (kind == "summary" || kind == "slack" || kind == "silence" || kind == "slack-silence") {
      return {kind, 0, parts[1], parts[2], 0};
    }
  }
  if (parts.size() == 4 && kind == "slack") return {"slack-failure", 0, parts[1], parts[2], 0};
  throw StoreError(fmt::format("the post {} is of no kind that format 1 had; restore a backup", Quoted(name)));
}

// The cells content and fingerprint.
std::pair<std::string, std::string> ContentCellsOfHash(const std::string& hash) {
  if (hash.empty()) return {"unknown", ""};
  if (hash == "once") return {"fixed", ""};
  if (hash == "requested" || hash == "retracted") return {hash, ""};
  return {"current", hash};
}

}  // namespace

void MoveFormat1Posts(Connection& sql) {
  for (const SqlRow& old :
       sql.All("SELECT repo, name, content_hash, NULLIF(remote_id, 0), NULLIF(settings_hash, ''), "
               "NULLIF(announced, ''), unsure, NULLIF(posted_at, 0), NULLIF(evidence_hash, '') FROM format_1_posts")) {
    SqlRow cells = KeyCellsOfName(old[1].Text());
    const auto [content, fingerprint] = ContentCellsOfHash(old[2].Text());
    cells.insert(cells.end(), {old[0], content, fingerprint});
    cells.insert(cells.end(), old.begin() + 3, old.end());
    sql.Execute(
        "INSERT INTO posts (kind, pr, branch, commit_id, serial, repo, content, fingerprint, remote_id, settings_hash, "
        "announced, unsure, posted_at, evidence_hash) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, "
        "$14)",
        cells);
  }
  sql.Execute("DROP TABLE format_1_posts");
}

}  // namespace nightjar
