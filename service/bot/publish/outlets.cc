#include "bot/publish/outlets.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/url.h"
#include "forge/rest_forge.h"
#include "forge/slack.h"

namespace nightjar {

Outlets LiveOutlets(WatchedRepo& repo, ForgeClient& client) {
  auto slack = [&repo, next = std::chrono::steady_clock::time_point()](const WantedMessage& message) mutable {
    // Slack takes one message a second.
    std::this_thread::sleep_until(next);
    next = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    // The forge's own CA would not vouch for Slack.
    NetworkOptions network = repo.shared.config.forge.network;
    if (ParseUrl(repo.config.slack_webhook).host.ends_with("slack.com")) network.ca_file.clear();
    PostToSlack(repo.config.slack_webhook, message.text, network);
  };
  return {RestForge::Open(client, repo.Stored().current_name), StoredPostLog(repo.shared.store, repo.id), slack};
}

Outlets DryRunOutlets(WatchedRepo& repo, ForgeClient& client, const DryRunSink& show) {
  const auto slack = [&repo, show](const WantedMessage& message) {
    show(fmt::format("send {} for {}", Name(message.key), repo.Stored().current_name), message.text);
  };
  return {std::make_unique<DryRunForge>(RestForge::Open(client, repo.Stored().current_name), show),
          DryRunPostLog(repo.shared.store, repo.id), slack};
}

}  // namespace nightjar
