#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/forge_facts.h"

namespace nightjar {

struct WebhookDelivery {
  std::string event;      // X-GitHub-Event
  std::string signature;  // X-Hub-Signature-256
  std::string body;       // JSON, or a form with the JSON in "payload".
};

// What a delivery tells us. Most events tell nothing.
struct WebhookFacts {
  std::optional<int64_t> repo_id;
  std::string repo_name;
  std::optional<ForgePull> pull;
  std::optional<ChatCommand> command;
  bool pushed = false;
};

// In constant time. GitHub signs the raw body; Gitea signs the JSON inside a form.
bool IsAuthentic(const WebhookDelivery& delivery, std::string_view secret);

// Throws InputError if the body is no JSON object.
WebhookFacts ReadWebhook(const WebhookDelivery& delivery);

}  // namespace nightjar
