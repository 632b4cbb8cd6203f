#include "bot/config/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "forge/rest_forge.h"
#include "formats/rules/rules_reader.h"
#include "formats/rules/toml_table.h"
#include "store/connection.h"

namespace nightjar {
namespace {

std::optional<std::chrono::milliseconds> ReadSeconds(TomlTable& table, const std::string& key, double least) {
  const auto seconds = table.Number(key, least, 7 * kSecondsPerDay);
  return seconds ? std::optional(std::chrono::milliseconds(std::llround(*seconds * 1000))) : std::nullopt;
}

// Without a closing slash.
std::optional<std::string> ReadUrl(TomlTable& table, const std::string& key, bool allow_credentials = false) {
  auto text = table.String(key);
  if (!text) return text;
  Url url;
  try {
    url = ParseUrl(*text);
  } catch (const InputError& error) {
    table.Fail(key, error.what());
  }
  RegisterSecret(url.password);
  if (!allow_credentials && !url.user.empty()) table.Fail(key, "must hold no user or password");
  while (text->ends_with('/')) text->pop_back();
  return text;
}

void HidePasswordIn(std::string_view url) {
  const size_t scheme = url.find("://");
  const size_t at = url.rfind('@');
  if (scheme == std::string_view::npos || at == std::string_view::npos || at < scheme) return;
  const std::string_view credentials = url.substr(scheme + 3, at - scheme - 3);
  if (const size_t colon = credentials.find(':'); colon != std::string_view::npos) {
    RegisterSecret(credentials.substr(colon + 1));
  }
}

void ReadListen(TomlTable& file, Config& config) {
  const auto listen = file.String("listen");
  if (!listen) return;
  const size_t colon = listen->rfind(':');
  const auto port = colon == std::string::npos ? std::nullopt : ParseInteger(listen->substr(colon + 1));
  if (!port || *port < 0 || *port > 65535 || colon == 0) {
    file.Fail("listen", R"(must be a host and a port, such as "127.0.0.1:8080")");
  }
  config.host = listen->front() == '[' ? listen->substr(1, colon - 2) : listen->substr(0, colon);
  config.port = static_cast<int>(*port);
}

std::string DefaultWebUrl(std::string api_url) {
  if (api_url.ends_with("/api/v3") || api_url.ends_with("/api/v1")) return api_url.substr(0, api_url.rfind("/api/"));
  return api_url.starts_with("https://api.") ? api_url.erase(8, 4) : api_url;
}

void ReadForgeTable(TomlTable& table, const std::filesystem::path& folder, ForgeSettings& forge) {
  const bool gitea = table.Choice("kind", {"github", "gitea"}) == "gitea";
  forge.kind = gitea ? ForgeKind::kGitea : ForgeKind::kGitHub;
  Override(forge.api_url, ReadUrl(table, "api_url"));
  if (gitea && !forge.api_url.ends_with("/api/v1")) {
    table.Fail("api_url", R"(Gitea's ends with /api/v1, as in "https://HOST/api/v1")");
  }
  Override(forge.web_url, ReadUrl(table, "web_url"));
  if (const auto ca_file = table.String("ca_file")) {
    forge.network.ca_file = (folder / *ca_file).string();
    if (!std::filesystem::is_regular_file(forge.network.ca_file)) table.Fail("ca_file", "there is no such file");
  }
  Override(forge.network.proxy, ReadUrl(table, "proxy", true));
  if (forge.network.proxy.starts_with("https")) {
    table.Fail("proxy", "must be an http:// URL; TLS to the forge passes through it");
  }
  Override(forge.network.timeout, ReadSeconds(table, "timeout_seconds", 0.05));
  // Gitea has no rate limits to keep to.
  if (gitea) forge.write_interval = {};
  Override(forge.write_interval, ReadSeconds(table, "write_interval_seconds", 0));
  table.Finish();
}

std::optional<size_t> ReadMegabytes(TomlTable& table, const std::string& key, double most) {
  const auto megabytes = table.Number(key, 0.001, most);
  return megabytes ? std::optional<size_t>(std::llround(*megabytes * (1 << 20))) : std::nullopt;
}

void ReadLimitsTable(TomlTable& table, Limits& limits) {
  Override(limits.results_bytes, ReadMegabytes(table, "results_mb", 1024));
  Override(limits.pr_token.upload_bytes, ReadMegabytes(table, "pr_upload_mb", 1024));
  Override(limits.pr_token.pull_bytes, ReadMegabytes(table, "pr_mb", 1'000'000));
  Override(limits.pr_token.repository_bytes, ReadMegabytes(table, "pr_total_mb", 1'000'000));
  Override(limits.pr_token.pull_new_names, table.Integer("pr_names", 0, 10'000'000));
  Override(limits.series, table.Integer("series", 1, 10'000'000));
  Override(limits.request_time, ReadSeconds(table, "request_seconds", 0.1));
  if (const auto megabytes = table.Integer("anonymous_mb", 1, 65'536)) {
    limits.anonymous_bytes = static_cast<size_t>(*megabytes) << 20;
  }
  table.Finish();
}

BisectConfig ReadBisectTable(TomlTable& table) {
  BisectConfig bisect{table.String("workflow").value_or(""), table.String("ref").value_or("")};
  Override(bisect.runs_per_day, table.Integer("runs_per_day", 1, 1000));
  table.Finish();
  if (bisect.workflow.empty()) table.Fail("workflow", R"(is needed: a workflow's file name, such as "bench.yml")");
  return bisect;
}

void ReadPublishingKeys(TomlTable& table, RepoConfig& repo) {
  repo.summary_issue = table.Integer("summary_issue", 1, std::numeric_limits<int>::max());
  Override(repo.regression_issues, table.Bool("regression_issues"));
  Override(repo.open_prs, table.Bool("open_prs"));
  repo.comment_since = table.DateTime("comment_since");
  if (const auto level = table.Choice("comment_on", {"all", "watch", "regression"})) {
    repo.comment_on = ParseVerdict(*level).value_or(Verdict::kClean);
  }
  Override(repo.check, table.Bool("check"));
  Override(repo.label, table.Bool("label"));
  Override(repo.label_prefix, table.String("label_prefix"));
  if (repo.label_prefix.size() > 40) table.Fail("label_prefix", "may have 40 bytes at most");
  if (const auto hours = table.Number("silence_hours", 0, 24 * 365)) {
    repo.silence_seconds = std::llround(std::ceil(*hours * 3600));
  }
  Override(repo.slack_webhook_env, table.String("slack_webhook_env"));
  if (auto bisect = table.Table("bisect")) repo.bisect = ReadBisectTable(*bisect);
}

std::string ReadRulesPath(TomlTable& table) {
  const auto given = table.String("rules_path");
  if (!given) return "";
  const std::optional<std::string> path = PathInRepository(*given);
  if (!path || !path->ends_with(".toml")) {
    table.Fail("rules_path", R"(must be a .toml file inside the repository, such as ".github/nightjar-rules.toml")");
  }
  return *path;
}

RepoConfig ReadRepoTable(TomlTable& table, const std::filesystem::path& folder) {
  RepoConfig repo{table.String("name").value_or(""), table.String("clone_url").value_or("")};
  if (const auto mirror = table.String("mirror")) repo.mirror = folder / *mirror;
  if (!repo.mirror.empty() && !std::filesystem::is_directory(repo.mirror)) {
    table.Fail("mirror", "there is no such folder");
  }
  repo.forge_id = table.LargeInteger("id", 1, 1'000'000'000'000'000);
  Override(repo.branches, table.Strings("branches"));
  const std::string rules = table.String("rules").value_or("generic");
  repo.rules_path = ReadRulesPath(table);
  Override(repo.is_public, table.Bool("public"));
  Override(repo.write_token_env, table.String("write_token_env"));
  Override(repo.pr_token_env, table.String("pr_token_env"));
  repo.pr_runs_days = table.Integer("pr_runs_days", 1, 36'500);
  ReadPublishingKeys(table, repo);
  if (auto warehouse = table.Table("warehouse")) repo.warehouse = ReadWarehouseSettings(*warehouse, folder);
  table.Finish();

  if (!IsRepoName(repo.name)) table.Fail("name", R"(must be like "owner/name")");
  if (repo.branches.empty()) {
    table.Fail("branches", R"(is needed: the branches that nightlies measure, such as ["main"])");
  }
  for (const std::string& branch : repo.branches) {
    if (branch.find_first_of(" *?[:^~\\") != std::string::npos) {
      table.Fail("branches", Quoted(branch) + " is no branch's name; list each in full");
    }
    if (std::count(repo.branches.begin(), repo.branches.end(), branch) > 1) {
      table.Fail("branches", Quoted(branch) + " is listed twice");
    }
  }
  HidePasswordIn(repo.clone_url);
  if (!repo.clone_url.empty() && repo.clone_url.find(':') == std::string::npos) {
    repo.clone_url = (folder / repo.clone_url).string();
  }
  if (!IsBuiltInRules(rules) && !std::filesystem::exists(folder / rules)) {
    table.Fail("rules", fmt::format(R"({} is neither "keeper", "generic" nor a file)", Quoted(rules)));
  }
  repo.rules = ReadRules(IsBuiltInRules(rules) ? rules : (folder / rules).string(), ReadFile);
  return repo;
}

}  // namespace

std::optional<std::string> PathInRepository(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  const bool inside = !normal.empty() && normal.is_relative() && *normal.begin() != "..";
  // Git would read a path only up to a zero byte.
  return inside && path.find('\0') == std::string::npos ? std::optional(normal.string()) : std::nullopt;
}

Config ReadConfig(const std::filesystem::path& path) {
  TomlTable file = TomlTable::Parse(ReadFile(path), path.string());
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  Config config;
  ReadListen(file, config);
  config.data_dir = folder / file.String("data_dir").value_or("data");
  const auto database = file.String("database");
  if (database && !IsPostgresUrl(*database)) {
    file.Fail("database", "must start with postgresql://; leave it out for SQLite");
  }
  config.database = database.value_or((config.data_dir / "nightjar.db").string());
  HidePasswordIn(config.database);
  Override(config.poll_interval, ReadSeconds(file, "poll_seconds", 0.05));
  Override(config.settle_seconds, file.Integer("settle_seconds", 0, 7 * kSecondsPerDay));
  Override(config.public_url, ReadUrl(file, "public_url"));
  if (const auto templates = file.String("templates")) config.templates = folder / *templates;
  Override(config.webhooks, file.Bool("webhooks"));
  const std::vector<std::string> levels = {"debug", "info", "warning", "error"};
  if (const auto level = file.Choice("log_level", levels)) {
    config.log_level = static_cast<LogLevel>(std::find(levels.begin(), levels.end(), *level) - levels.begin());
  }
  if (auto limits = file.Table("limits")) ReadLimitsTable(*limits, config.limits);
  if (auto forge = file.Table("forge")) ReadForgeTable(*forge, folder, config.forge);
  if (config.forge.web_url.empty()) config.forge.web_url = DefaultWebUrl(config.forge.api_url);
  if (config.forge.api_url == kGitHubApi) config.forge.writes_per_hour = kGitHubWritesPerHour;
  std::set<std::string> names;
  for (TomlTable& table : file.Tables("repos")) {
    config.repos.push_back(ReadRepoTable(table, folder));
    if (!names.insert(Lower(config.repos.back().name)).second) table.Fail("name", "this repository is listed twice");
  }
  file.Finish();
  if (config.repos.empty()) file.Fail("repos", "at least one [[repos]] table is needed");
  return config;
}

}  // namespace nightjar
