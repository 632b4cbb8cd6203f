#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/http_client.h"
#include "base/time.h"
#include "forge/forge_error.h"
#include "forge/settings.h"
#include "forge/throttle.h"

namespace nightjar {

struct ForgeCall {
  std::string method = "GET";
  std::string path;  // Under the API's URL; or a whole URL there, as a Link header gives it.
  std::string body;
  std::string etag;  // If set, a 304 is no error.
};

// Who the forge says that we are.
struct ForgeIdentity {
  std::string login;
  std::optional<int64_t> app_id;
};

// What an App may do in a repository, such as "checks" to "write".
using Permissions = std::map<std::string, std::string>;

// Authenticated calls to GitHub or Gitea, for all repositories. Thread-safe. Throws ForgeError, and retries nothing but
// a call that was refused for an expired token.
class ForgeClient {
 public:
  explicit ForgeClient(ForgeSettings settings) : settings_(std::move(settings)) {}

  HttpReply Call(const std::string& repo, const ForgeCall& call);
  // For git. An App's is cached, and renewed before it expires.
  std::string Token(const std::string& repo);
  void ForgetToken(const std::string& repo);
  // Empty for a personal token, whose permissions the forge does not list.
  Permissions AppPermissions(const std::string& repo);
  ForgeIdentity Identity();
  bool IsShortOfWrites(const std::string& repo) { return ThrottleFor(repo).IsShortOfWrites(); }

  // The address of the next page, if the reply has one within the API.
  std::string NextPage(const HttpReply& reply) const;

  const ForgeSettings& settings() const { return settings_; }

 private:
  struct Installation {
    std::string token;
    Time renew_at = 0;
    Permissions permissions;
  };

  Throttle& ThrottleFor(const std::string& repo);
  HttpReply Send(const std::string& repo, const ForgeCall& call, const std::string& token, bool paced = true);
  HttpReply CallAsApp(const ForgeCall& call);
  Installation InstallationFor(const std::string& repo);

  const ForgeSettings settings_;
  std::mutex mutex_;
  std::map<std::string, Throttle> throttles_;
  std::map<std::string, Installation> installations_;
  std::optional<ForgeIdentity> identity_;
};

// The JWT that an App signs in with, good for nine minutes.
std::string AppJwt(const std::string& app_id, const std::string& key_pem, Time now);

}  // namespace nightjar
