#pragma once

#include <vector>

#include "bot/publish/publisher.h"

namespace nightjar {

// Records an acknowledgement of the PR's verdict as it stands. Throws NotFoundError or ConflictError.
void AcknowledgePull(WatchedRepo& repo, PrNumber pr, const AuditStamp& stamp);

// Carries out "ack REASON", "reopen" or "recheck" if its author may write to the repository, and closes it.
// A writer whose command cannot be carried out gets a reply; anyone else gets nothing. Returns the PRs to publish
// again.
std::vector<PrNumber> RunChatCommand(WatchedRepo& repo, Publisher& publisher, const ChatCommand& command, Instant now);

}  // namespace nightjar
