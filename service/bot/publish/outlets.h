#pragma once

#include <functional>
#include <memory>

#include "bot/facts/watched_repo.h"
#include "bot/publish/plan.h"
#include "bot/publish/post_log.h"
#include "forge/client.h"
#include "forge/dry_run_forge.h"

namespace nightjar {

// Where one repository's posts go, and where they are recorded.
struct Outlets {
  std::unique_ptr<Forge> forge;
  std::unique_ptr<PostLog> log;
  std::function<void(const WantedMessage&)> slack;  // Throws ForgeError.
};

Outlets LiveOutlets(WatchedRepo& repo, ForgeClient& client);

// These read as the live ones do, and give `show` what those would write.
Outlets DryRunOutlets(WatchedRepo& repo, ForgeClient& client, const DryRunSink& show);

}  // namespace nightjar
