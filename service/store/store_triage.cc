#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "store/encoding.h"
#include "store/statements.h"
#include "store/stored_decisions.h"

namespace nightjar {
namespace {

void WriteAcknowledgement(Connection& sql, RepoId repo, const Acknowledgement& one, const AuditStamp& stamp) {
  const int64_t seq = NextSeq(sql, repo);
  sql.Execute("DELETE FROM acknowledgements WHERE repo = $1 AND pr = $2", {repo, one.pr});
  sql.Execute("INSERT INTO acknowledgements VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 0, $9)",
              {repo, one.pr, seq, stamp.who, stamp.why, stamp.at, Name(one.verdict), Blob{EncodeAccepted(one.changes)},
               kAcceptedVersion});
}

bool WithdrawAcknowledgement(Connection& sql, RepoId repo, PrNumber pr) {
  return sql
      .One(
          "UPDATE acknowledgements SET withdrawn = 1, seq = $3 WHERE repo = $1 AND pr = $2 AND withdrawn = 0 "
          "RETURNING 1",
          {repo, pr, NextSeq(sql, repo)})
      .has_value();
}

// False if there was something to withdraw, and none of it was in force.
bool WithdrawAll(Connection& sql, RepoId repo, const TriageChange& change) {
  bool found = change.reopened.empty() && change.withdrawn.empty();
  for (const PrNumber pr : change.reopened) found = WithdrawAcknowledgement(sql, repo, pr) || found;
  for (const TriageDecision& decision : change.withdrawn) found = WithdrawDecision(sql, repo, decision) || found;
  return found;
}

bool HasReceipt(Connection& sql, RepoId repo, int64_t command) {
  // Takes the repository's lock first: a replica that has lost the lead may be carrying out the same command.
  NextSeq(sql, repo);
  return sql.One("SELECT 1 FROM commands WHERE repo = $1 AND id = $2 AND deed IS NOT NULL", {repo, command})
      .has_value();
}

}  // namespace

bool Store::Triage(RepoId repo, const TriageChange& change, const AuditStamp& stamp,
                   const std::optional<CommandReceipt>& receipt) {
  bool found = true;
  WriteFacts(repo, [&](Connection& sql) {
    if (receipt && HasReceipt(sql, repo, receipt->command)) return;
    found = WithdrawAll(sql, repo, change);
    if (!found) return;
    if (change.acknowledged) WriteAcknowledgement(sql, repo, *change.acknowledged, stamp);
    for (const TriageDecision& decision : change.decided) WriteDecision(sql, repo, decision, stamp);
    WriteAudit(sql, repo, change.action, change.subject, stamp);
    if (!receipt) return;
    sql.Execute("UPDATE commands SET deed = $3, regressions = $4, series = $5 WHERE repo = $1 AND id = $2",
                {repo, receipt->command, receipt->deed, fmt::format("{}", fmt::join(receipt->regressions, " ")),
                 receipt->series});
  });
  return found;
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
    sql.Execute(
        "INSERT INTO commands (repo, id, pr, who, line, done, on_issue) VALUES ($1, $2, $3, $4, $5, 0, $6) "
        "ON CONFLICT DO NOTHING",
        {repo, id, command.pr.value_or(PrNumber()), command.who, command.line, command.on_issue ? 1 : 0});
  });
}

std::vector<ChatCommand> Store::OpenCommands(RepoId repo) {
  std::vector<ChatCommand> commands;
  database_.Read([&](Connection& sql) {
    sql.Run("SELECT id, pr, who, line, on_issue FROM commands WHERE repo = $1 AND done = 0 ORDER BY id", {repo},
            [&](const SqlRow& row) {
              commands.push_back(
                  {row[0].Integer(), PullIfPositive(row[1]), row[2].Text(), row[3].Text(), row[4].Int() != 0});
            });
  });
  return commands;
}

CommandProgress Store::ProgressOf(RepoId repo, int64_t id) {
  CommandProgress progress;
  database_.Read([&](Connection& sql) {
    const auto row =
        sql.One("SELECT deed, regressions, series, reply FROM commands WHERE repo = $1 AND id = $2", {repo, id});
    if (!row) return;
    progress.reply = row->at(3).OptionalText();
    const auto deed = row->at(0).OptionalText();
    if (!deed) return;
    progress.receipt = {.command = id, .deed = *deed, .series = row->at(2).Text()};
    for (const std::string_view regression : Split(row->at(1).Text(), ' ')) {
      if (!regression.empty()) progress.receipt->regressions.emplace_back(regression);
    }
  });
  return progress;
}

std::string Store::SettleReply(RepoId repo, int64_t id, const std::string& reply, Time now) {
  std::string settled = reply;
  database_.Write([&](Connection& sql) {
    sql.Run(
        "UPDATE commands SET reply = COALESCE(reply, $3), answered_at = COALESCE(answered_at, $4) "
        "WHERE repo = $1 AND id = $2 RETURNING reply",
        {repo, id, reply, now}, [&](const SqlRow& row) { settled = row[0].Text(); });
  });
  return settled;
}

int Store::RepliesSince(RepoId repo, const std::string& who, Time time) {
  int count = 0;
  database_.Read([&](Connection& sql) {
    sql.Run("SELECT COUNT(*) FROM commands WHERE repo = $1 AND who = $2 AND answered_at > $3", {repo, who, time},
            [&](const SqlRow& row) { count = row[0].Int(); });
  });
  return count;
}

void Store::CloseCommand(RepoId repo, int64_t id) {
  database_.Write([&](Connection& sql) {
    sql.Execute("UPDATE commands SET done = 1 WHERE repo = $1 AND id = $2", {repo, id});
  });
}

}  // namespace nightjar
