#include "forge/client.h"

#include <fmt/format.h>

#include <cctype>
#include <chrono>

#include "base/crypto.h"
#include "base/json_writer.h"
#include "base/log.h"
#include "base/markdown.h"
#include "base/metrics.h"
#include "base/text.h"
#include "forge/payloads.h"

namespace nightjar {
namespace {

using ErrorKind = ForgeError::Kind;

// Not "blocked", which passes.
bool SaysThreadIsClosed(int status, const std::string& said) {
  const size_t at = said.find("locked");
  const bool locked = at == 0 || (at != std::string::npos && !std::isalpha(static_cast<unsigned char>(said[at - 1])));
  return status == 423 || (status == 403 && (locked || said.find("archived") != std::string::npos));
}

// The message of a refusal. That of a 422 is only "Validation Failed", and `errors` names the causes: as text, as
// objects with a message, or as a field and a code.
std::string ReasonIn(const HttpReply& reply) {
  constexpr size_t kParsedBytes = 16 << 10, kShownBytes = 400;
  const nlohmann::json body = nlohmann::json::parse(reply.body.substr(0, kParsedBytes), nullptr, false);
  std::string reason = TextAt(body, "/message");
  for (const nlohmann::json& error : At(body, "/errors")) {
    std::string cause = TextAt(error, error.is_string() ? "" : "/message");
    if (cause.empty()) cause = Trim(fmt::format("{} {}", TextAt(error, "/field"), TextAt(error, "/code")));
    if (reason.find(cause) == std::string::npos) reason += "; " + cause;
  }
  return Shorten(OneLine(Redact(reason)), kShownBytes);
}

// The reply if it is a success; otherwise throws.
HttpReply Checked(HttpReply reply, const ForgeCall& call) {
  if (reply.Ok() || (reply.status == 304 && !call.etag.empty())) return reply;
  const std::string said = ReasonIn(reply);
  const std::string needs = reply.Header("x-accepted-github-permissions");
  const bool closed = call.method != "GET" && SaysThreadIsClosed(reply.status, Lower(said));
  const ErrorKind kind = reply.status >= 500 || reply.status == 408   ? ErrorKind::kUnsure
                         : reply.status == 404 || reply.status == 410 ? ErrorKind::kNotFound
                         : closed                                     ? ErrorKind::kLocked
                                                                      : ErrorKind::kRefused;
  throw ForgeError(kind,
                   fmt::format("{} {}: {}{}{}{}", call.method, call.path.substr(0, call.path.find('?')), reply.status,
                               said.empty() ? "" : " ", said, needs.empty() ? "" : " (needs " + OneLine(needs) + ")"),
                   {}, reply.status);
}

}  // namespace

std::string AppJwt(const std::string& app_id, const std::string& key_pem, Time now) {
  std::string claims;
  // Issued a minute ago, in case the forge's clock is behind.
  JsonWriter(claims).BeginObject().Field("iat", now - 60).Field("exp", now + 9 * 60).Field("iss", app_id).EndObject();
  const std::string signed_part = Base64Url(R"({"alg":"RS256","typ":"JWT"})") + "." + Base64Url(claims);
  return signed_part + "." + Base64Url(SignRs256(key_pem, signed_part));
}

Throttle& ForgeClient::ThrottleFor(const std::string& repo) {
  // An App has an installation, and so a quota, for each owner.
  const std::string owner = settings_.IsApp() ? Lower(repo.substr(0, repo.find('/'))) : "";
  const std::lock_guard lock(mutex_);
  return throttles_.try_emplace(owner, settings_).first->second;
}

HttpReply ForgeClient::Send(const std::string& repo, const ForgeCall& call, const std::string& token, bool paced) {
  Throttle& throttle = ThrottleFor(repo);
  throttle.Admit(paced ? call.method : "GET");
  HttpCall http{call.method, call.path.starts_with('/') ? settings_.api_url + call.path : call.path};
  http.headers = {{"Authorization", "Bearer " + token},
                  {"Accept", "application/vnd.github+json"},
                  {"X-GitHub-Api-Version", "2022-11-28"}};
  if (!call.body.empty()) http.headers["Content-Type"] = "application/json";
  if (!call.etag.empty()) http.headers["If-None-Match"] = call.etag;
  http.body = call.body;
  HttpReply reply;
  const auto began = std::chrono::steady_clock::now();
  try {
    reply = SendHttp(http, settings_.network);
  } catch (const NetworkError& error) {
    ProcessMetrics().CountForgeCall(std::nullopt, std::nullopt, {});
    throw ForgeError(error.maybe_sent ? ErrorKind::kUnsure : ErrorKind::kUnreachable, error.what());
  }
  ProcessMetrics().CountForgeCall(reply.status, ParseInteger(reply.Header("x-ratelimit-remaining")),
                                  std::chrono::steady_clock::now() - began);
  if (const auto pause = throttle.Observe(reply)) {
    throw ForgeError(ErrorKind::kRateLimited, fmt::format("rate limited for {} s", pause->count() / 1000), *pause);
  }
  return reply;
}

HttpReply ForgeClient::Call(const std::string& repo, const ForgeCall& call) {
  HttpReply reply = Send(repo, call, Token(repo));
  if (reply.status == 401 && settings_.IsApp()) {
    ForgetToken(repo);
    reply = Send(repo, call, Token(repo));
  }
  return Checked(std::move(reply), call);
}

HttpReply ForgeClient::CallAsApp(const ForgeCall& call) {
  return Checked(Send("", call, AppJwt(settings_.app_id, settings_.app_key, Now()), false), call);
}

ForgeClient::Installation ForgeClient::InstallationFor(const std::string& repo) {
  constexpr Time kLongestMargin = 300;
  std::unique_lock lock(mutex_);
  if (const auto found = installations_.find(repo); found != installations_.end() && Now() < found->second.renew_at) {
    return found->second;
  }
  lock.unlock();
  const auto id = IntegerAt(JsonOf(CallAsApp({"GET", fmt::format("/repos/{}/installation", repo)})), "/id");
  const nlohmann::json granted =
      JsonOf(CallAsApp({"POST", fmt::format("/app/installations/{}/access_tokens", id.value_or(0)), "{}"}));
  Installation installation{TextAt(granted, "/token")};
  if (installation.token.empty()) throw ForgeError(ErrorKind::kRefused, "the forge gave the App no token");
  RegisterSecret(installation.token);
  const Time life = TimeAt(granted, "/expires_at").value_or(Now()) - Now();
  installation.renew_at = Now() + life - std::min(kLongestMargin, life / 2);
  for (const auto& [name, level] : At(granted, "/permissions").items()) {
    installation.permissions[name] = TextAt(level, "");
  }
  lock.lock();
  return installations_[repo] = installation;
}

std::string ForgeClient::Token(const std::string& repo) {
  return settings_.IsApp() ? InstallationFor(repo).token : settings_.token;
}

void ForgeClient::ForgetToken(const std::string& repo) {
  const std::lock_guard lock(mutex_);
  installations_.erase(repo);
}

Permissions ForgeClient::AppPermissions(const std::string& repo) {
  return settings_.IsApp() ? InstallationFor(repo).permissions : Permissions();
}

ForgeIdentity ForgeClient::Identity() {
  if (!settings_.login.empty()) return {settings_.login};
  std::unique_lock lock(mutex_);
  if (identity_) return *identity_;
  lock.unlock();
  const nlohmann::json self = JsonOf(settings_.IsApp() ? CallAsApp({"GET", "/app"}) : Call("", {"GET", "/user"}));
  const std::string name = TextAt(self, settings_.IsApp() ? "/slug" : "/login");
  if (name.empty()) throw ForgeError(ErrorKind::kRefused, "the forge did not say who we are; is api_url right?");
  lock.lock();
  return identity_.emplace(settings_.IsApp() ? ForgeIdentity{name + "[bot]", IntegerAt(self, "/id")}
                                             : ForgeIdentity{name});
}

std::string ForgeClient::NextPage(const HttpReply& reply) const {
  const std::string links = reply.Header("link");
  const size_t relation = links.find("rel=\"next\"");
  const size_t close = links.rfind('>', relation);
  const size_t open = links.rfind('<', close);
  if (relation == std::string::npos || close == std::string::npos || open == std::string::npos) return "";
  const std::string url = links.substr(open + 1, close - open - 1);
  // Behind a proxy a forge may name itself otherwise. The token goes only to the host that was configured.
  return ParseUrl(settings_.api_url).origin + (url.starts_with('/') ? url : ParseUrl(url).target);
}

}  // namespace nightjar
