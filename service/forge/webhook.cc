#include "forge/webhook.h"

#include "base/crypto.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/text.h"
#include "forge/payloads.h"
#include "formats/json/json_reader.h"

namespace nightjar {
namespace {

// The body decides, not Content-Type, which proxies and test tools get wrong.
std::optional<std::string> FormPayload(std::string_view body) {
  constexpr std::string_view kField = "payload=";
  if (Trim(body).starts_with('{')) return std::nullopt;
  for (size_t at = body.find(kField); at != std::string_view::npos; at = body.find(kField, at + 1)) {
    if (at > 0 && body[at - 1] != '&') continue;
    body.remove_prefix(at + kField.size());
    return UrlDecode(body.substr(0, body.find('&')));
  }
  return std::nullopt;
}

std::optional<ForgePull> PullInEvent(const nlohmann::json& payload) {
  std::optional<ForgePull> pull = PullOf(At(payload, "/pull_request"));
  // A push also names the head before it, whose own webhook may have been lost.
  const std::string before = CommitIdAt(payload, "/before");
  if (pull && before.find_first_not_of('0') != std::string::npos) pull->former_heads = {before};
  return pull;
}

}  // namespace

bool IsAuthentic(const WebhookDelivery& delivery, std::string_view secret) {
  const auto signs = [&](std::string_view text) {
    return SecretsEqual(delivery.signature, "sha256=" + HmacSha256(secret, text));
  };
  if (secret.empty()) return false;
  if (signs(delivery.body)) return true;
  const auto payload = FormPayload(delivery.body);
  return payload && signs(*payload);
}

WebhookFacts ReadWebhook(const WebhookDelivery& delivery) {
  const StageTimer timer(Stage::kRead);
  const auto form = FormPayload(delivery.body);
  const nlohmann::json payload = ParseJson(form ? *form : delivery.body, "the webhook");
  if (!payload.is_object()) throw InputError("the webhook: its payload must be a JSON object");
  WebhookFacts facts{IntegerAt(payload, "/repository/id"), TextAt(payload, "/repository/full_name")};
  facts.pushed = delivery.event == "push";
  if (delivery.event == "pull_request") facts.pull = PullInEvent(payload);
  const bool on_pull = At(payload, "/issue/pull_request").is_object() || At(payload, "/is_pull") == true;
  if (delivery.event == "issue_comment" && TextAt(payload, "/action") == "created") {
    facts.command = CommandOf(At(payload, "/comment"), IntegerAt(payload, "/issue/number"), on_pull);
  }
  return facts;
}

}  // namespace nightjar
