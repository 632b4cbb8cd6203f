#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <functional>

#include "base/error.h"
#include "base/text.h"
#include "bot/config/template_folder.h"
#include "bot/facts/mirror_keeper.h"
#include "bot/facts/repo_rules.h"
#include "bot/reconcile/service.h"
#include "cli/commands.h"
#include "cli/doctor_access.h"
#include "store/lease.h"
#include "store/schema.h"
#include "warehouse/clickhouse.h"

namespace nightjar {
namespace {

namespace fs = std::filesystem;

// Runs checks and prints one line for each, with the remedy under a failure.
class Examination {
 public:
  // `check` returns what it found, or throws.
  bool Check(std::string_view subject, std::string_view remedy, const std::function<std::string()>& check) {
    try {
      Print(fmt::format("ok    {}: {}\n", subject, Redact(check())));
      return true;
    } catch (const std::exception& error) {
      Print(fmt::format("FAIL  {}: {}\n      To mend: {}\n", subject, Redact(error.what()), remedy));
      ++failures_;
      return false;
    }
  }

  int Conclude() const {
    Print(failures_ == 0 ? "All is well.\n" : fmt::format("{} to mend.\n", Counted(failures_, "thing")));
    return failures_ == 0 ? kExitDone : kExitBadInput;
  }

 private:
  int failures_ = 0;
};

std::string ExamineDataFolder(const Config& config) {
  constexpr uintmax_t kLeastFreeMb = 100;
  fs::path folder = config.data_dir;
  while (!fs::exists(folder)) folder = folder.parent_path();
  if (!fs::is_directory(folder) || access(folder.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{} is no folder that this user can write to", folder.string()));
  }
  const uintmax_t free_mb = fs::space(folder).available >> 20;
  if (free_mb < kLeastFreeMb) throw InputError(fmt::format("{} has only {} MB free", folder.string(), free_mb));
  return fmt::format("{}, {} MB free", config.data_dir.string(), free_mb);
}

// Changes nothing, so that it can be run before an upgrade, or as another user.
std::string ExamineDatabase(const Config& config) {
  const bool postgres = IsPostgresUrl(config.database);
  if (!postgres && !fs::exists(config.database)) return "SQLite; it will be made at the first start";
  RequireOwnSessions(config.database);
  const auto connection = Connect(config.database);
  const int version = SchemaVersion(*connection);
  connection->BeginSnapshot();
  const int64_t runs = CheckStore(*connection);
  connection->Execute("COMMIT");
  if (version == 0 && postgres) {
    connection->BeginWrite();
    connection->Execute("CREATE TABLE schema_versions (version BIGINT)");
    connection->Execute("ROLLBACK");
  }
  return fmt::format("{}, {}", postgres ? "PostgreSQL" : "SQLite",
                     version == LatestSchemaVersion()
                         ? fmt::format("format {}; runs that match their digests: {}", version, runs)
                         : "to be set up or migrated at the next start");
}

std::optional<StoredRepo> FindStoredRepo(const Config& config, const RepoConfig& repo) {
  if (!IsPostgresUrl(config.database) && !fs::exists(config.database)) return std::nullopt;
  try {
    return FindRepo(*Connect(config.database), {repo.name, repo.forge_id});
  } catch (const StoreError&) {
    // The database has a check of its own.
    return std::nullopt;
  }
}

std::optional<int64_t> KnownForgeId(const Config& config, const RepoConfig& repo) {
  return repo.forge_id ? repo.forge_id : FindStoredRepo(config, repo).value_or(StoredRepo()).forge_id;
}

// Fetches nothing, so it reads the nearest clone that there is.
std::string ExamineRulesFile(const Config& config, const RepoConfig& repo) {
  const bool local = repo.mirror.empty() && fs::is_directory(repo.clone_url);
  const RepoId id = FindStoredRepo(config, repo).value_or(StoredRepo()).id;
  const fs::path folder = local ? fs::path(repo.clone_url) : MirrorPath(MirrorsFolder(config, 0), repo, id);
  const std::string& branch = repo.branches.front();
  const auto clone = fs::exists(folder) ? std::optional(Repository::Open(folder)) : std::nullopt;
  const auto tip = clone && !clone->FindDamagedPack() ? clone->Resolve("refs/heads/" + branch) : std::nullopt;
  if (!tip) return fmt::format("{} will be read once {} has been fetched", repo.rules_path, branch);
  const std::string where =
      fmt::format("commit {} of {}{}", ShortCommit(*tip), branch, local ? "" : ", as last fetched");
  try {
    ReadRepoRules(*clone, *tip, repo.rules_path);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} (at {})", error.what(), where));
  }
  return fmt::format("{} is good at {}", repo.rules_path, where);
}

std::string ExamineClone(const Config& config, const RepoConfig& repo, RestForge& forge) {
  if (!repo.mirror.empty()) {
    const Repository mirror = Repository::Open(repo.mirror);
    if (const auto pack = mirror.FindDamagedPack()) {
      throw InputError(fmt::format("`mirror` has a damaged pack, {}; repair or replace it", pack->string()));
    }
    for (const std::string& branch : repo.branches) {
      if (!mirror.Resolve("refs/heads/" + branch)) {
        throw InputError(fmt::format("`mirror` has no branch {}", Quoted(branch)));
      }
    }
    return "your own mirror; keeping it fetched is up to you";
  }
  const std::string url =
      repo.clone_url.empty() ? fmt::format("{}/{}.git", config.forge.web_url, forge.name()) : repo.clone_url;
  const std::vector<std::string> found = Repository::RemoteBranches(FetchOptionsFor(config, repo, url, forge));
  for (const std::string& branch : repo.branches) {
    if (std::count(found.begin(), found.end(), branch) == 0) {
      throw InputError(fmt::format("it has no branch {}", Quoted(branch)));
    }
  }
  return fmt::format("it has {}", fmt::join(repo.branches, ", "));
}

std::string ExamineWarehouse(const WarehouseSettings& settings) {
  ClickHouse server(settings);
  const bool numbered = server.CheckColumns();
  int64_t rows = 0;
  for (const auto& day : server.CountDays(Now() / kSecondsPerDay - settings.lookback_days)) rows += day.second;
  return fmt::format("{} has {} within lookback_days; PR runs are known by their {}", settings.table,
                     Counted(rows, "row"), numbered ? "number" : "branch");
}

void ExamineSources(Examination& checklist, const Config& config, const RepoConfig& repo, RestForge& forge) {
  checklist.Check(repo.name + " clone",
                  "check clone_url and branches, and that the credentials may read the repository's contents",
                  [&] { return ExamineClone(config, repo, forge); });
  if (!repo.rules_path.empty()) {
    checklist.Check(repo.name + " rules", "merge a correction of that file, or change rules_path",
                    [&] { return ExamineRulesFile(config, repo); });
  }
  if (repo.warehouse) {
    checklist.Check(repo.name + " warehouse", "check [repos.warehouse], and that its user may SELECT from the table",
                    [&] { return ExamineWarehouse(*repo.warehouse); });
  }
}

void ExamineRepo(Examination& checklist, const Config& config, ForgeClient& client, const RepoConfig& repo,
                 bool signed_in) {
  const auto opened = RestForge::Open(client, repo.name);
  RestForge& forge = *opened;
  RepoDescription described;
  const bool visible =
      signed_in &&
      checklist.Check(
          repo.name, "check `name`; install the App on the repository, or give the token's user access to it", [&] {
            described = forge.Describe(KnownForgeId(config, repo));
            if (described.archived) throw InputError("it is archived, and takes no comments");
            return fmt::format("found{}; rules {}",
                               Lower(described.name) == Lower(repo.name) ? "" : ", renamed to " + described.name,
                               repo.rules_path.empty() ? repo.rules.name : repo.rules_path);
          });
  if (visible) {
    checklist.Check(repo.name + " permissions",
                    "grant them in the App's or the token's settings; an installation must then accept the change",
                    [&] { return ExaminePermissions(client, forge, repo); });
    checklist.Check(repo.name + " commands", "give the token's user write access; on Gitea, make it an administrator",
                    [&] { return ExamineCommands(client, forge, described); });
  }
  if (visible && repo.bisect) {
    checklist.Check(repo.name + " workflow",
                    "put the workflow on the default branch, enable it, and name its file in `workflow`",
                    [&] { return ExamineWorkflow(forge, *repo.bisect); });
  }
  if (visible && repo.regression_issues) {
    checklist.Check(
        repo.name + " issues",
        "enable issues in the repository's settings and let the credentials write them, or turn regression_issues off",
        [&] { return ExamineIssues(forge, described); });
  }
  if (visible && repo.summary_issue) {
    checklist.Check(repo.name + " summary issue",
                    "open an issue for the summaries, and put its number in summary_issue", [&] {
                      forge.OwnComments(*repo.summary_issue, "<!-- nightjar:", Now());
                      return fmt::format("issue {} can be read", *repo.summary_issue);
                    });
  }
  ExamineSources(checklist, config, repo, forge);
}

int RunDoctor(const std::string& path) {
  std::signal(SIGPIPE, SIG_IGN);
  Examination checklist;
  Config config;
  const bool configured = checklist.Check(
      "configuration", "correct that, or name another file with --config; `nightjar init` writes one", [&] {
        config = ReadConfig(path);
        LoadTemplates(config.templates);
        if (!config.forge.network.ca_file.empty()) Repository::TrustCaFile(config.forge.network.ca_file);
        return fmt::format("{}, with {}", path, Counted(config.repos.size(), "repository", "repositories"));
      });
  if (!configured) return checklist.Conclude();
  checklist.Check("secrets", "set them in the environment, each as NAME or as NAME_FILE", [&] {
    ReadSecrets(config);
    return "all are set";
  });
  checklist.Check("data folder", "free some space, or point data_dir at a folder that the service's user owns",
                  [&] { return ExamineDataFolder(config); });
  checklist.Check("database",
                  IsPostgresUrl(config.database)
                      ? "check `database`, PGPASSWORD, any pooler, and that the user may create "
                        "tables; after damage, use `nightjar restore`"
                      : "move the file away, then use `nightjar restore` on a backup",
                  [&] { return ExamineDatabase(config); });
  ForgeClient client(config.forge);
  const bool signed_in = checklist.Check(
      "credentials", "check api_url, ca_file and proxy, and that the token or the App's id and key are current", [&] {
        if (config.forge.token.empty() && config.forge.app_key.empty()) throw InputError("there are none");
        return fmt::format("signed in to {} as {}", config.forge.api_url, client.Identity().login);
      });
  for (const RepoConfig& repo : config.repos) ExamineRepo(checklist, config, client, repo, signed_in);
  return checklist.Conclude();
}

}  // namespace

Command AddDoctorCommand(CLI::App& app) {
  const auto config = std::make_shared<std::string>();
  CLI::App* command =
      AddServiceSubcommand(app, "doctor", "Check the configuration, credentials, clone and database", *config);
  return {command, [config] { return RunDoctor(*config); }};
}

}  // namespace nightjar
