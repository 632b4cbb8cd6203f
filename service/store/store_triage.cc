#include <fmt/format.h>

#include "store/encoding.h"
#include "store/statements.h"

namespace nightjar {

void Store::Acknowledge(RepoId repo, const Acknowledgement& acknowledgement) {
  const auto& [pr, who, why, at, verdict, changes, covers_all] = acknowledgement;
  const SqlRow cells = {repo, pr, who, why, at, Name(verdict), Blob{EncodeAccepted(changes)}, kAcceptedVersion};
  WriteFacts(repo, [&](Connection& sql) {
    WriteAudit(sql, repo, "acknowledge", fmt::format("PR {}", acknowledgement.pr),
               {acknowledgement.who, acknowledgement.why, acknowledgement.at});
    sql.Execute("DELETE FROM acknowledgements WHERE repo = $1 AND pr = $2", {repo, acknowledgement.pr});
    sql.Execute(
        "INSERT INTO acknowledgements VALUES ($1, $2, (SELECT seq FROM repos WHERE id = $1), $3, $4, $5, $6, $7, 0, "
        "$8)",
        cells);
  });
}

bool Store::Reopen(RepoId repo, PrNumber pr, const AuditStamp& stamp) {
  bool found = false;
  WriteFacts(repo, [&](Connection& sql) {
    found = sql.One(
                   "UPDATE acknowledgements SET withdrawn = 1, seq = $3 WHERE repo = $1 AND pr = $2 AND withdrawn = 0 "
                   "RETURNING 1",
                   {repo, pr, NextSeq(sql, repo)})
                .has_value();
    if (found) WriteAudit(sql, repo, "reopen", fmt::format("PR {}", pr), stamp);
  });
  return found;
}

void Store::Audit(RepoId repo, const std::string& action, const std::string& subject, const AuditStamp& stamp) {
  WriteFacts(repo, [&](Connection& sql) { WriteAudit(sql, repo, action, subject, stamp); });
}

std::vector<AuditEntry> Store::AuditLog(RepoId repo) {
  std::vector<AuditEntry> entries;
  database_.Read([&](Connection& sql) {
    sql.Run("SELECT who, why, made_at, seq, action, subject FROM audit WHERE repo = $1 ORDER BY seq DESC", {repo},
            [&](const SqlRow& row) {
              entries.push_back(
                  {{row[0].Text(), row[1].Text(), row[2].Integer()}, row[3].Integer(), row[4].Text(), row[5].Text()});
            });
  });
  return entries;
}

void Store::AddCommand(RepoId repo, const ChatCommand& command) {
  WriteFacts(repo, [&](Connection& sql) {
    const int64_t id = command.id != 0 ? command.id : -NextSeq(sql, repo);
    sql.Execute("INSERT INTO commands VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT DO NOTHING",
                {repo, id, command.pr.value_or(PrNumber()), command.who, command.line});
  });
}

std::vector<ChatCommand> Store::OpenCommands(RepoId repo) {
  std::vector<ChatCommand> commands;
  database_.Read([&](Connection& sql) {
    sql.Run("SELECT id, pr, who, line FROM commands WHERE repo = $1 AND done = 0 ORDER BY id", {repo},
            [&](const SqlRow& row) {
              commands.push_back({row[0].Integer(), PullIfPositive(row[1]), row[2].Text(), row[3].Text()});
            });
  });
  return commands;
}

void Store::CloseCommand(RepoId repo, int64_t id) {
  database_.Write([&](Connection& sql) {
    sql.Execute("UPDATE commands SET done = 1 WHERE repo = $1 AND id = $2", {repo, id});
  });
}

}  // namespace nightjar
