#pragma once

// bot/config: what the operator has set: the configuration file, the secrets in the environment, and a folder of
// templates. All of it is read and checked once, at the start.

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/log.h"
#include "forge/settings.h"
#include "model/rules.h"
#include "model/status.h"
#include "warehouse/settings.h"

namespace nightjar {

struct BisectConfig {
  std::string workflow;
  std::string ref;  // Empty: the tracked branch.
  int runs_per_day = 6;
};

struct RepoConfig {
  std::string name;
  std::string clone_url;                    // Empty: the forge's, under the repository's current name.
  std::filesystem::path mirror;             // The operator's own, which is only read. Empty: the service keeps one.
  std::string mirror_refs = "refs/heads/";  // Where a mirror has the branches.
  std::optional<int64_t> forge_id;          // Only for a repository whose name another has had.
  std::vector<std::string> branches;
  Rules rules;  // With `rules_path`, only until good ones have been read from there. A snapshot has those in force.
  std::string rules_path;  // Of a rules file in the repository; empty for none.
  std::optional<int> summary_issue;
  bool regression_issues = false;
  bool open_prs = false;  // Their runs are judged before the merge too.
  std::optional<Time> comment_since;
  bool is_public = false;
  Verdict comment_on = Verdict::kClean;  // The least that earns a comment.
  bool check = false;
  bool label = false;
  std::string label_prefix = "perf: ";
  Time silence_seconds = 60 * 3600;  // 0: never say that nightlies have stopped.
  std::optional<int> pr_runs_days;   // After which those that no merged PR needs are deleted.
  std::optional<BisectConfig> bisect;
  std::optional<WarehouseSettings> warehouse;
  // The names of environment variables, and what ReadSecrets finds in them.
  std::string write_token_env, pr_token_env, slack_webhook_env = "NIGHTJAR_SLACK_WEBHOOK";
  std::string write_token, pr_token, slack_webhook;

  bool HasSummaries() const { return summary_issue || !slack_webhook.empty(); }
};

// On what the PR token sends. bot/facts/pr_allowance.h derives the other limits from these.
struct PrTokenLimits {
  size_t upload_bytes = size_t{16} << 20;
  size_t pull_bytes = size_t{128} << 20;
  size_t repository_bytes = size_t{1024} << 20;
  size_t pull_new_names = 5000;
};

struct Limits {
  size_t results_bytes = size_t{64} << 20;
  size_t series = 100'000;
  std::chrono::milliseconds request_time{60'000};
  size_t anonymous_bytes = size_t{128} << 20;  // Of the replies on their way to readers without a token.
  PrTokenLimits pr_token;
};

// The service's configuration. docs/configuration.md describes each key.
struct Config {
  std::string host = "127.0.0.1";
  int port = 8080;
  std::filesystem::path data_dir;
  std::string database;  // A PostgreSQL URL, or the SQLite file in `data_dir`.
  std::chrono::milliseconds poll_interval{300'000};
  Time settle_seconds = 3600;
  std::string public_url;
  std::filesystem::path templates;
  bool webhooks = true;
  LogLevel log_level = LogLevel::kInfo;
  Limits limits;
  ForgeSettings forge;
  std::vector<RepoConfig> repos;
  std::string webhook_secret, write_token, read_token, pr_token;
};

// `path` without "." and "..", from the top of a repository's tree. Empty if it leads out of that.
std::optional<std::string> PathInRepository(const std::string& path);

// Relative paths in the file start at its folder. Throws InputError with the line.
Config ReadConfig(const std::filesystem::path& path);

// Fill in the secrets from the environment. They throw InputError, naming all that is needed and absent.
void ReadForgeSecrets(ForgeSettings& forge);
void ReadSecrets(Config& config);

}  // namespace nightjar
