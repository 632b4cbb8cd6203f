#pragma once

#include "store/store.h"

// For this folder only: people's decisions, as rows. A withdrawn one keeps its row, so that readers hear of its end.
namespace nightjar {

void WriteDecision(Connection& sql, RepoId repo, const TriageDecision& decision, const AuditStamp& stamp);
// False if none of that kind and subject was in force.
bool WithdrawDecision(Connection& sql, RepoId repo, const TriageDecision& decision);
// Adds those that were made or withdrawn after that `seq`.
void ReadDecisions(Connection& sql, RepoId repo, int64_t after, NewFacts& facts);

}  // namespace nightjar
