#include "server/access.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"

namespace nightjar {
namespace {

Access AccessOfToken(const Request& request, const Config& config, const RepoConfig* repo) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = request.header("Authorization");
  if (Lower(header.substr(0, kScheme.size())) != kScheme) return {};
  const std::string_view token = Trim(std::string_view(header).substr(kScheme.size()));
  const auto is = [&](const std::string& secret) { return !secret.empty() && SecretsEqual(token, secret); };
  const bool write = is(config.write_token) || (repo != nullptr && is(repo->write_token));
  return {write || is(config.read_token), write || is(config.pr_token) || (repo != nullptr && is(repo->pr_token)),
          write};
}

}  // namespace

Access AccessOf(const Request& request, const Config& config, const RepoConfig* repo) {
  Access access = AccessOfToken(request, config, repo);
  access.anonymous = !access.read;
  access.read = access.read || (repo != nullptr && repo->is_public);
  return access;
}

void Require(bool allowed, const Request& request, const Config& config, std::string_view needed) {
  if (allowed) return;
  const bool known = std::any_of(config.repos.begin(), config.repos.end(), [&](const RepoConfig& repo) {
    const Access access = AccessOfToken(request, config, &repo);
    return access.read || access.upload_pr_runs;
  });
  throw HttpError(known ? 403 : 401, fmt::format("this needs {}, sent as \"Authorization: Bearer TOKEN\"", needed));
}

}  // namespace nightjar
