#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "bot/facts/backfill.h"
#include "bot/facts/ingest.h"
#include "bot/reconcile/service.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/job_facts.h"
#include "cli/results_files.h"

namespace nightjar {
namespace {

struct BackfillFlags {
  std::string config, repo, since, branch, data_branch, git = ".";
  std::vector<std::string> results;
  ReadingFlags reading;
  bool no_pulls = false;
  bool dry_run = false;
};

std::vector<const RepoConfig*> ChosenRepos(const Config& config, const BackfillFlags& flags) {
  std::vector<const RepoConfig*> chosen;
  for (const RepoConfig& repo : config.repos) {
    if (flags.repo.empty() || Lower(repo.name) == Lower(flags.repo)) chosen.push_back(&repo);
  }
  if (chosen.empty()) throw InputError(fmt::format("--repo: {} is not in {}", Quoted(flags.repo), flags.config));
  if (chosen.size() > 1 && (!flags.results.empty() || !flags.data_branch.empty())) {
    throw InputError("say with --repo whose results these are");
  }
  return chosen;
}

std::vector<ResultsFile> ReadHistory(const BackfillFlags& flags) {
  std::vector<ResultsFile> files;
  for (const std::string& argument : flags.results) PrintWarnings(AddResultsFiles(argument, false, files));
  for (ResultsFile& file : files) {
    ReadOptions options = flags.reading.For(file.path);
    options.defaults = ReadRunDefaults({{{"commit", file.revision},
                                         {"branch", flags.branch},
                                         {"testbed", flags.reading.testbed},
                                         {"machine", flags.reading.machine}}});
    options.is_pr_run = [](const Run& run) { return run.pr.has_value(); };
    file.results = ReadResults(ReadFile(file.path), options);
  }
  return files;
}

void ImportDataBranch(const BackfillFlags& flags, const RepoConfig& repo, Store& store, Backfill& backfill) {
  const Repository clone = Repository::Open(flags.git);
  // Read apart first, which holds every run against its digest and against the series that the service has.
  const JobFacts stored = ReadJobFacts(clone, flags.data_branch);
  for (const Results& results : stored.facts.results) backfill.Check(results, flags.data_branch);
  if (flags.dry_run) return;
  const RepoId id = store.Repo({repo.name, repo.forge_id}, 0).id;
  const int added = ImportArchive(store, id, clone.FilesAt(stored.commit));
  // The service goes on with the PRs that the jobs were following.
  if (const std::optional<Time> since = ReadJobSettings(store, id).comment_since) store.SetFirstSeen(id, *since);
  fmt::print(stderr, "{}: {}, with its PRs, decisions and posts\n", flags.data_branch, Counted(added, "new run"));
}

int RunBackfill(const BackfillFlags& flags) {
  std::signal(SIGPIPE, SIG_IGN);
  Config config = ReadConfig(flags.config);
  const std::vector<const RepoConfig*> repos = ChosenRepos(config, flags);
  const auto since = ParseIsoTime(flags.since);
  if (!since && !flags.since.empty()) {
    throw InputError(fmt::format("--since: {} is not a date like 2026-05-04", Quoted(flags.since)));
  }
  if (!flags.no_pulls) ReadForgeSecrets(config.forge);
  std::vector<ResultsFile> files = ReadHistory(flags);

  MakeDataFolder(config);
  Store store(config.database);
  ForgeClient forge(config.forge);
  for (const RepoConfig* repo : repos) {
    Backfill backfill(*repo, store, flags.dry_run,
                      [](const std::string& line) { fmt::print(stderr, "{}\n", Redact(line)); });
    for (const ResultsFile& file : files) backfill.Check(file.results, file.path);
    if (!flags.data_branch.empty()) ImportDataBranch(flags, *repo, store, backfill);
    // PRs first: a nightly that is judged without them would take them for stray commits.
    if (!flags.no_pulls) backfill.ImportPulls(forge, since);
    for (ResultsFile& file : files) {
      PrintWarnings(UploadWarnings(*repo, backfill.rules(), file.results));
      backfill.ImportResults(std::move(file.results), file.path);
    }
  }
  Print(flags.dry_run
            ? "Nothing was imported: this was a dry run.\n"
            : "Imported. The service judges all of it, and comments only on PRs merged after comment_since.\n");
  return kExitDone;
}

}  // namespace

Command AddBackfillCommand(CLI::App& app) {
  const auto flags = std::make_shared<BackfillFlags>();
  CLI::App* command =
      AddServiceSubcommand(app, "backfill", "Import past PRs and results, posting nothing", flags->config);
  command->add_option("results", flags->results, "Files, COMMIT=FILE, or folders of files named by commit");
  command->add_option("--repo", flags->repo, "Default: every repository")->type_name("OWNER/NAME");
  command->add_option("--branch", flags->branch, "For results that name none")->type_name("NAME");
  command->add_option("--data-branch", flags->data_branch, "Also all that `nightjar ci` has stored on this branch")
      ->type_name("NAME");
  command->add_option("--git", flags->git, "The clone that has it; default: the one here")->type_name("DIR");
  command->add_option("--since", flags->since, "Stop at PRs last updated before this date")->type_name("DATE");
  command->add_flag("--no-pulls", flags->no_pulls, "Import only the results; the forge is not called");
  command->add_flag("--dry-run", flags->dry_run, "Read everything and import nothing");
  flags->reading.AddTo(*command);
  return {command, [flags] { return RunBackfill(*flags); }};
}

}  // namespace nightjar
