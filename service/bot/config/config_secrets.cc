#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/secret.h"
#include "bot/config/config.h"
#include "forge/client.h"

namespace nightjar {
namespace {

void ReadRepoSecrets(RepoConfig& repo, std::vector<std::string>& problems) {
  if (repo.warehouse) repo.warehouse->password = ReadWarehousePassword();
  for (const auto& [name, token] :
       {std::pair(&repo.write_token_env, &repo.write_token), {&repo.pr_token_env, &repo.pr_token}}) {
    if (name->empty()) continue;
    *token = ReadSecret(*name);
    // The name is not shown: it may be the token itself, put there by mistake.
    if (token->empty()) problems.push_back(fmt::format("a variable that {} names for a token is not set", repo.name));
  }
  if (repo.slack_webhook_env.empty()) return;
  repo.slack_webhook = ReadSecret(repo.slack_webhook_env);
  if (repo.slack_webhook.empty() && repo.slack_webhook_env != RepoConfig().slack_webhook_env) {
    problems.push_back(fmt::format("the variable that {} names in slack_webhook_env is not set", repo.name));
  }
  try {
    if (!repo.slack_webhook.empty()) ParseUrl(repo.slack_webhook);
  } catch (const InputError& error) {
    problems.push_back(fmt::format("{}: {}", repo.slack_webhook_env, error.what()));
  }
}

// A token that has two roles gives the weaker one the rights of the stronger.
bool SharesWriteToken(const Config& config) {
  std::set<std::string> writers = {config.write_token};
  std::vector<std::string> others = {config.read_token, config.pr_token};
  for (const RepoConfig& repo : config.repos) {
    writers.insert(repo.write_token);
    others.push_back(repo.pr_token);
  }
  return std::any_of(others.begin(), others.end(),
                     [&](const auto& token) { return !token.empty() && writers.contains(token); });
}

}  // namespace

void ReadForgeSecrets(ForgeSettings& forge) {
  forge.token = ReadSecret("NIGHTJAR_FORGE_TOKEN");
  forge.app_id = ReadSecret("NIGHTJAR_APP_ID", false);
  forge.app_key = ReadSecret("NIGHTJAR_APP_KEY");
  if (forge.app_id.empty() != forge.app_key.empty()) {
    throw InputError("an App needs both NIGHTJAR_APP_ID and NIGHTJAR_APP_KEY");
  }
  if (!forge.IsApp() && forge.token.empty()) {
    throw InputError("NIGHTJAR_FORGE_TOKEN is not set, nor NIGHTJAR_APP_ID and NIGHTJAR_APP_KEY");
  }
  if (!forge.IsApp()) return;
  if (forge.kind == ForgeKind::kGitea) {
    throw InputError("Gitea has no Apps: unset NIGHTJAR_APP_ID and set NIGHTJAR_FORGE_TOKEN");
  }
  // Environment files cannot hold line breaks, so people write them as \n.
  for (size_t at = forge.app_key.find("\\n"); at != std::string::npos; at = forge.app_key.find("\\n", at)) {
    forge.app_key.replace(at, 2, "\n");
  }
  try {
    AppJwt(forge.app_id, forge.app_key, Now());
  } catch (const InputError& error) {
    throw InputError(fmt::format("NIGHTJAR_APP_KEY: {}; for a path, use NIGHTJAR_APP_KEY_FILE", error.what()));
  }
}

void ReadSecrets(Config& config) {
  std::vector<std::string> problems;
  try {
    ReadForgeSecrets(config.forge);
  } catch (const InputError& error) {
    problems.emplace_back(error.what());
  }
  if (config.webhooks) config.webhook_secret = ReadSecret("NIGHTJAR_WEBHOOK_SECRET");
  config.write_token = ReadSecret("NIGHTJAR_WRITE_TOKEN");
  config.read_token = ReadSecret("NIGHTJAR_READ_TOKEN");
  config.pr_token = ReadSecret("NIGHTJAR_PR_TOKEN");
  for (RepoConfig& repo : config.repos) ReadRepoSecrets(repo, problems);
  if (config.webhooks && config.webhook_secret.empty()) {
    problems.emplace_back("NIGHTJAR_WEBHOOK_SECRET is not set (to poll only, configure webhooks = false)");
  }
  const auto has_own_token = [](const RepoConfig& repo) { return !repo.write_token_env.empty(); };
  if (config.write_token.empty() && !std::all_of(config.repos.begin(), config.repos.end(), has_own_token)) {
    problems.emplace_back("NIGHTJAR_WRITE_TOKEN is not set (make one with `openssl rand -hex 32`)");
  }
  if (SharesWriteToken(config)) {
    problems.emplace_back("a read or PR token equals a write token; give each its own value");
  }
  if (!problems.empty()) throw InputError(fmt::format("{}", fmt::join(problems, "; ")));
}

}  // namespace nightjar
