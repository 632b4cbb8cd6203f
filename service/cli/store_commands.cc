#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "base/error.h"
#include "bot/reconcile/service.h"
#include "cli/commands.h"
#include "store/copy.h"

namespace nightjar {
namespace {

struct StoreFlags {
  std::string config;
  std::string argument;
};

void RequireStore(const std::string& location) {
  if (!IsPostgresUrl(location) && !std::filesystem::exists(location)) {
    throw InputError(fmt::format("{}: there is no store; is data_dir right?", location));
  }
}

// What a running service took in meanwhile would be lost.
std::unique_ptr<FileLock> RequireStopped(const Config& config) {
  MakeDataFolder(config);
  auto lock = FileLock::Try(config.data_dir / "git.lock");
  if (!lock) throw InputError(fmt::format("{} is locked: stop the service first", config.data_dir.string()));
  return lock;
}

int ReportCopy(const StoreDigest& digest, std::string_view outcome) {
  Print(fmt::format("Copied and verified {} rows (digest {:016x}). {}\n", digest.rows, digest.sum, outcome));
  return kExitDone;
}

int RunBackup(const StoreFlags& flags) {
  const Config config = ReadConfig(flags.config);
  RequireStore(config.database);
  Database store(config.database);
  return ReportCopy(BackUp(store, flags.argument), fmt::format("The backup is {}.", flags.argument));
}

int RunRestore(const StoreFlags& flags) {
  const Config config = ReadConfig(flags.config);
  const auto lock = RequireStopped(config);
  Database store(config.database);
  return ReportCopy(Restore(flags.argument, store, config.data_dir), "The service can be started.");
}

int RunMigrate(const StoreFlags& flags) {
  const Config config = ReadConfig(flags.config);
  const std::string& target = flags.argument.empty() ? config.database : flags.argument;
  if (!IsPostgresUrl(target)) {
    throw InputError(R"(set database = "postgresql://..." in the configuration, or give it with --to)");
  }
  const std::string source = (config.data_dir / "nightjar.db").string();
  RequireStore(source);
  const auto lock = RequireStopped(config);
  Database from(source);
  Database to(target);
  return ReportCopy(CopyStore(from, to),
                    fmt::format("{} is as it was; start the service with `database` set.", source));
}

}  // namespace

Command AddBackupCommand(CLI::App& app) {
  const auto flags = std::make_shared<StoreFlags>();
  CLI::App* command =
      AddServiceSubcommand(app, "backup", "Copy the store to a file, also while serving", flags->config);
  command->add_option("file", flags->argument, "A new file")->required();
  return {command, [flags] { return RunBackup(*flags); }};
}

Command AddRestoreCommand(CLI::App& app) {
  const auto flags = std::make_shared<StoreFlags>();
  CLI::App* command = AddServiceSubcommand(app, "restore", "Fill an empty store from a backup", flags->config);
  command->add_option("file", flags->argument, "What `nightjar backup` wrote")->required();
  return {command, [flags] { return RunRestore(*flags); }};
}

Command AddMigrateCommand(CLI::App& app) {
  const auto flags = std::make_shared<StoreFlags>();
  CLI::App* command =
      AddServiceSubcommand(app, "migrate", "Move the SQLite store in data_dir to PostgreSQL", flags->config);
  command->add_option("--to", flags->argument, "Default: the configuration's `database`")->type_name("URL");
  return {command, [flags] { return RunMigrate(*flags); }};
}

}  // namespace nightjar
