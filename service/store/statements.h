#pragma once

#include <string>
#include <vector>

#include "store/store.h"

// For this folder only: steps that several of the store's transactions share.
namespace nightjar {

// For the columns that hold 0 in place of no PR.
inline std::optional<PrNumber> PullIfPositive(const SqlValue& cell) {
  return cell.Int() > 0 ? std::optional(PrNumber(cell.Int())) : std::nullopt;
}

// Also locks the repository's row, so that its writers commit in the order of their numbers.
inline int64_t NextSeq(Connection& sql, RepoId repo) {
  return sql.All("UPDATE repos SET seq = seq + 1 WHERE id = $1 RETURNING seq", {repo}).at(0).at(0).Integer();
}

// The same lock, for a write that readers need not see.
inline void LockRepo(Connection& sql, RepoId repo) { sql.Execute("UPDATE repos SET seq = seq WHERE id = $1", {repo}); }

// Runs `change`, which retracts or deletes runs, and notes them for the readers that have them in memory. Returns how
// many.
inline int Withdraw(Connection& sql, RepoId repo, const std::string& change, const SqlRow& parameters) {
  const std::vector<SqlRow> runs = sql.All(change + " RETURNING digest, series_list", parameters);
  if (runs.empty()) return 0;
  const int64_t seq = NextSeq(sql, repo);
  for (const SqlRow& run : runs) {
    sql.Execute("INSERT INTO withdrawals VALUES ($1, $2, $3, $4)", {repo, seq, run[0], run[1]});
  }
  return static_cast<int>(runs.size());
}

inline void WriteAudit(Connection& sql, RepoId repo, const std::string& action, const std::string& subject,
                       const AuditStamp& stamp) {
  sql.Execute("INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6, $7)",
              {repo, NextSeq(sql, repo), stamp.at, action, subject, stamp.who, stamp.why});
}

inline void WriteState(Connection& sql, RepoId repo, const std::string& key, const std::string& value) {
  sql.Execute("INSERT INTO state VALUES ($1, $2, $3) ON CONFLICT (repo, name) DO UPDATE SET value = excluded.value",
              {repo, key, value});
}

}  // namespace nightjar
