#include "store/stored_decisions.h"

#include "store/encoding.h"
#include "store/statements.h"

namespace nightjar {

void WriteDecision(Connection& sql, RepoId repo, const TriageDecision& decision, const AuditStamp& stamp) {
  // First, as it takes the lock that keeps another replica's row from coming between the other two statements.
  const int64_t seq = NextSeq(sql, repo);
  sql.Execute("DELETE FROM decisions WHERE repo = $1 AND kind = $2 AND subject = $3",
              {repo, Name(decision.kind), decision.subject});
  sql.Execute("INSERT INTO decisions VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, 0)",
              {repo, Name(decision.kind), decision.subject, seq, stamp.who, stamp.why, stamp.at, decision.pr,
               decision.pre_commit, decision.post_commit, Blob{EncodeAccepted(decision.changes)}, kAcceptedVersion,
               decision.since, decision.until});
}

bool WithdrawDecision(Connection& sql, RepoId repo, const TriageDecision& decision) {
  return sql
      .One(
          "UPDATE decisions SET withdrawn = 1, seq = $4 "
          "WHERE repo = $1 AND kind = $2 AND subject = $3 AND withdrawn = 0 RETURNING 1",
          {repo, Name(decision.kind), decision.subject, NextSeq(sql, repo)})
      .has_value();
}

void ReadDecisions(Connection& sql, RepoId repo, int64_t after, NewFacts& facts) {
  for (const SqlRow& row :
       sql.All("SELECT kind, subject, who, why, made_at, seq, pr, pre_commit, post_commit, series, blob_version, "
               "since_time, until_time, withdrawn FROM decisions WHERE repo = $1 AND seq > $2 ORDER BY seq",
               {repo, after})) {
    const auto kind = ParseDecisionKind(row[0].Text());
    if (!kind) throw StoreError("a stored decision is damaged; restore a backup");
    (row[13].Int() == 0 ? facts.decisions : facts.withdrawn_decisions)
        .push_back({.kind = *kind,
                    .subject = row[1].Text(),
                    .who = row[2].Text(),
                    .why = row[3].Text(),
                    .at = row[4].Integer(),
                    .order = row[5].Integer(),
                    .pr = row[6].Optional<PrNumber>(),
                    .pre_commit = row[7].Text(),
                    .post_commit = row[8].Text(),
                    .changes = DecodeAccepted(row[9].Bytes(), row[10].Integer()),
                    .since = row[11].Optional<Time>(),
                    .until = row[12].Optional<Time>()});
  }
}

}  // namespace nightjar
