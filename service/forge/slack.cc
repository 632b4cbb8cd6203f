#include "forge/slack.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/text.h"
#include "forge/forge_error.h"
#include "forge/payloads.h"

namespace nightjar {

void PostToSlack(const std::string& webhook_url, const std::string& text, const NetworkOptions& network) {
  using Kind = ForgeError::Kind;
  HttpReply reply;
  try {
    reply =
        SendHttp({"POST", webhook_url, {{"Content-Type", "application/json"}}, JsonText({{"text", text}})}, network);
  } catch (const NetworkError& error) {
    throw ForgeError(error.maybe_sent ? Kind::kUnsure : Kind::kRefused, fmt::format("Slack: {}", error.what()));
  }
  if (reply.Ok()) return;
  // A gateway's error says nothing of what Slack did. Any other means that the message was not posted.
  const bool gateway = reply.status == 502 || reply.status == 504;
  const int64_t wait = std::clamp<int64_t>(ParseInteger(reply.Header("retry-after")).value_or(0), 0, 3600);
  throw ForgeError(gateway ? Kind::kUnsure : Kind::kRefused,
                   fmt::format("Slack: {} {}", reply.status, Quoted(reply.body)), std::chrono::seconds(wait),
                   reply.status);
}

}  // namespace nightjar
