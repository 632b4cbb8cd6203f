#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <fstream>
#include <thread>

#include "base/crypto.h"
#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "base/markdown.h"
#include "base/text.h"
#include "bot/facts/ingest.h"
#include "ci/job.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/results_files.h"

namespace nightjar {
namespace {

struct CiFlags {
  std::vector<std::string> files;
  std::string git = ".";
  Query fill_ins;
  ReadingFlags reading;
  JobOptions job{.repo = {.regression_issues = true, .open_prs = true}};
  std::string comment_on, comment_since, fail_on, login;
  BisectConfig bisect;
};

std::vector<Results> ReadJobResults(const CiFlags& flags, const JobEvent& event, const JobClone& clone) {
  constexpr size_t kContentDigits = 8;
  std::vector<ResultsFile> files;
  for (const std::string& argument : flags.files) PrintWarnings(AddResultsFiles(argument, false, files));
  if (files.empty()) return {};
  const Limits limits;
  const size_t most_bytes = event.from_fork ? limits.pr_token.upload_bytes : limits.results_bytes;
  std::vector<std::string> bodies;
  std::string digests;
  for (const ResultsFile& file : files) digests += Sha256(bodies.emplace_back(ReadFile(file.path)));

  std::vector<Results> results;
  for (size_t i = 0; i < files.size(); ++i) {
    Query fill_ins = flags.fill_ins;
    std::string& commit = fill_ins.values["commit"];
    if (!files[i].revision.empty()) commit = files[i].revision;
    if (!commit.empty()) commit = clone.Resolve(commit).value_or(commit);
    fill_ins.values["testbed"] = flags.reading.testbed;
    fill_ins.values["machine"] = flags.reading.machine;
    ReadOptions options = flags.reading.For(files[i].path);
    options.defaults = PlaceResults(event, clone, ReadRunDefaults(fill_ins));
    // By content, not by attempt: a job that measures again makes a new run, and one that only sends again does not.
    if (options.defaults.id.empty()) {
      options.defaults.id = fmt::format("{}-{}", event.run_id, Sha256(digests).substr(0, kContentDigits));
    }
    if (!options.defaults.time) options.defaults.time = Now();
    options.is_pr_run = [&](const Run& run) { return event.of_pull || run.pr; };
    if (event.from_fork) options.max_bytes = options.max_name_bytes = most_bytes;
    results.push_back(ReadResults(bodies[i], options));
  }
  return results;
}

JobOptions OptionsOfJob(const CiFlags& flags) {
  JobOptions options = flags.job;
  options.repo.comment_on = ParseVerdict(flags.comment_on).value_or(Verdict::kClean);
  if (!flags.bisect.workflow.empty()) options.repo.bisect = flags.bisect;
  if (!flags.comment_since.empty() && !(options.repo.comment_since = ParseIsoTime(flags.comment_since))) {
    throw InputError(fmt::format("--comment-since: {} is not a date like 2026-05-04", Quoted(flags.comment_since)));
  }
  return options;
}

void WriteJobSummary(const JobEvent& event, const JobOutcome& outcome) {
  constexpr size_t kMostWarnings = 20;
  constexpr size_t kMostWarningBytes = 1000;
  std::string text = outcome.summary;
  for (size_t i = 0; i < std::min(outcome.warnings.size(), kMostWarnings); ++i) {
    text += fmt::format("- ⚠️ {}\n", Code(Redact(outcome.warnings[i]), kMostWarningBytes));
  }
  if (event.summary_file.empty()) return Print(text);
  // Earlier commands of the step may have written to it.
  std::ofstream file(event.summary_file, std::ios::app);
  if (!(file << text).flush()) throw std::runtime_error("GITHUB_STEP_SUMMARY: cannot write to it");
}

int RunCi(const CiFlags& flags) {
  std::signal(SIGPIPE, SIG_IGN);
  SetLogLevel(LogLevel::kInfo);
  JobEvent event = ReadJobEvent();
  if (!flags.login.empty()) event.forge.login = flags.login;
  const JobOptions options = OptionsOfJob(flags);
  const JobClone clone(flags.git, event.forge.web_url);
  const JobClock clock{.sleep_until = [](Instant until) { std::this_thread::sleep_until(until); }};
  const JobOutcome outcome = RunJob(event, clone, options, ReadJobResults(flags, event, clone), clock);
  WriteJobSummary(event, outcome);
  if (!flags.files.empty() && !event.IsReadOnly()) {
    Print(fmt::format("Stored {} on the branch {}.\n", Counted(outcome.new_runs, "new run"), options.data_branch));
  }
  if (outcome.worst >= Verdict::kRegression) {
    Print(fmt::format("::notice title=Nightjar::The verdict is {}. The job's summary has the details.\n",
                      Name(outcome.worst)));
  }
  for (const std::string& warning : outcome.warnings) {
    // The runner makes an annotation of it. On one line, users' text cannot pose as another command.
    Print(fmt::format("::warning title=Nightjar::{}\n", OneLine(Redact(warning))));
  }
  if (!outcome.error.empty()) {
    throw std::runtime_error("nothing was posted, and the next job will try again: " + outcome.error);
  }
  const std::optional<Verdict> level = ParseVerdict(flags.fail_on);
  return level && outcome.worst >= *level ? kExitLevelReached : kExitDone;
}

void AddPostingFlags(CLI::App& command, CiFlags& flags) {
  const std::string group = "What to post; give every job the same";
  RepoConfig& repo = flags.job.repo;
  command.add_option("--track", repo.branches, "A branch that has nightlies; repeatable. Default: the default branch")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->group(group);
  command
      .add_option("--rules", flags.job.rules, fmt::format("Default: {} if the tracked branch has it", kUsualRulesPath))
      ->type_name("NAME|FILE")
      ->group(group);
  command.add_option("--templates", flags.job.templates, "A folder of templates that replace the built-in ones")
      ->type_name("DIR")
      ->group(group);
  command.add_option("--comment-on", flags.comment_on, "The least that earns a comment; default: all")
      ->check(CLI::IsMember({"all", "watch", "regression"}))
      ->group(group);
  command.add_option("--comment-since", flags.comment_since, "Default: the first nightly")
      ->type_name("DATE")
      ->group(group);
  command.add_option("--summary-issue", repo.summary_issue, "The issue that gets each nightly's summary")
      ->type_name("N")
      ->check(CLI::PositiveNumber)
      ->group(group);
  command.add_flag("!--no-issues", repo.regression_issues, "Open no issue for a regression")->group(group);
  command.add_flag("--check", repo.check, "Set a commit status, on an open PR's head too")->group(group);
  command.add_flag("--label", repo.label, "Label each merged PR with its verdict")->group(group);
  command.add_option("--workflow", flags.bisect.workflow, "The workflow that measures a commit on request")
      ->type_name("FILE")
      ->group(group);
  command.add_option("--runs-per-day", flags.bisect.runs_per_day, "How often to start that; default 6")
      ->check(CLI::Range(1, 1000))
      ->group(group);
  command
      .add_option("--settle-seconds", flags.job.settle_seconds,
                  "How long a nightly that lacks series waits for more; default 3600")
      ->check(CLI::NonNegativeNumber)
      ->group(group);
  command.add_option("--pr-runs-days", repo.pr_runs_days, "Then delete the PR runs that no merged PR needs")
      ->type_name("N")
      ->check(CLI::Range(1, 36'500))
      ->group(group);
  command.add_option("--login", flags.login, "Whom an App's token posts as; default: github-actions[bot]")
      ->type_name("NAME")
      ->group(group);
}

}  // namespace

Command AddCiCommand(CLI::App& app) {
  const auto flags = std::make_shared<CiFlags>();
  CLI::App* command =
      app.add_subcommand("ci", "Store results on a branch and post what is due")->group("In a CI job, with no service");
  command->footer("It reads the job's GITHUB_* variables, and needs GITHUB_TOKEN.");
  command->add_option("files", flags->files,
                      "Any supported files, COMMIT=FILE, or folders. With none, it only answers commands");
  command->add_option("--git", flags->git, "The job's clone; default: the one here")->type_name("DIR");
  command->add_option("--data-branch", flags->job.data_branch, fmt::format("Default: {}", kUsualDataBranch))
      ->type_name("NAME");
  command->add_option("--fail-on", flags->fail_on, "Exit with 1 if what was measured is at this level or worse")
      ->check(CLI::IsMember(FailLevels()));
  AddFillInFlags(*command, flags->fill_ins);
  AddPostingFlags(*command, *flags);
  flags->reading.AddTo(*command);
  return {command, [flags] { return RunCi(*flags); }};
}

}  // namespace nightjar
