#include "cli/inputs.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <future>
#include <iterator>
#include <map>
#include <set>

#include "analysis/history/pull_subjects.h"
#include "base/error.h"
#include "base/file.h"
#include "base/markdown.h"
#include "base/stages.h"
#include "base/text.h"
#include "bot/facts/repo_facts.h"
#include "cli/commands.h"
#include "cli/job_facts.h"
#include "cli/parent_branches.h"
#include "cli/results_files.h"
#include "formats/pulls_reader.h"
#include "formats/rules/rules_reader.h"
#include "report/present/series_origins.h"
#include "warehouse/import.h"

namespace nightjar {
namespace {

std::string CommitOfFile(const Repository& repository, const ResultsFile& file) {
  if (file.revision.empty() || IsCommitPrefix(Lower(file.revision))) return Lower(file.revision);
  const auto commit = repository.Resolve(file.revision);
  if (!commit) {
    throw InputError(fmt::format("{}: {} is no commit or tag of the clone", file.path, Quoted(file.revision)));
  }
  return *commit;
}

LineUpdate WalkBranch(const std::string& clone, const std::string& branch) {
  const Repository repository = Repository::Open(clone);
  const auto tip = repository.BranchTip(branch);
  if (!tip) {
    throw InputError(
        fmt::format("{}: has no branch {}; fetch it, or name another with --branch", clone, Quoted(branch)));
  }
  return repository.Walk(*tip, CommitLine());
}

// PRs and results name a branch. For a detached HEAD, a tag or a commit, that is the base of the line's latest PR.
std::string BranchName(const Repository& repository, std::string_view revision, const LineUpdate& line,
                       const std::vector<PullRequest>& pulls) {
  for (const std::string_view prefix : {"refs/heads/", "refs/remotes/", "origin/"}) {
    if (revision.starts_with(prefix)) revision.remove_prefix(prefix.size());
  }
  std::string name(revision);
  if (name != "HEAD" &&
      (repository.Resolve("refs/heads/" + name) || repository.Resolve("refs/remotes/origin/" + name))) {
    return name;
  }
  std::map<std::string, const PullRequest*> by_commit;
  for (const PullRequest& pull : pulls) {
    if (!pull.base.empty()) by_commit[pull.merge_commit.substr(0, kShortestCommitPrefix)] = &pull;
  }
  for (auto step = line.steps.rbegin(); step != line.steps.rend(); ++step) {
    const auto found = by_commit.find(step->commit.id.substr(0, kShortestCommitPrefix));
    if (found != by_commit.end() && SameCommit(step->commit.id, found->second->merge_commit)) {
      return found->second->base;
    }
  }
  return name;
}

void RefuseAmbiguous(const History& history, const std::string& file, const std::string& commit) {
  if (history.line(0).Find(commit).state == CommitLocation::State::kAmbiguous) {
    throw InputError(fmt::format("{}: the prefix {} is ambiguous, as several commits start with it; give more digits",
                                 file, commit));
  }
}

void AddFile(ResultsFile& file, const std::string& name, const std::vector<std::string>& parents,
             SeriesOrigins& origins, LoadedProject& loaded) {
  History& history = loaded.project->history();
  const std::vector<std::string> tracked = {name};
  const auto is_nightly = [&](const Run& run) {
    return !file.pr_runs && (NightlyBranchOf(run, tracked) || NightlyBranchOf(run, parents));
  };
  origins.Check(history.catalog(), file.results, file.path, is_nightly);
  std::set<std::string> other_branches;
  for (const Run& run : file.results.runs) {
    if (file.pr_runs || run.pr) continue;
    if (is_nightly(run)) {
      RefuseAmbiguous(history, file.path, run.commit);
    } else if (history.line(0).Find(run.commit).OnLine()) {
      other_branches.insert(run.branch);
    }
  }
  if (!other_branches.empty()) {
    loaded.warnings.push_back(fmt::format(
        "{}: rows of branch {} count as PR runs, not as nightlies of {}; if they are nightlies, use --branch",
        file.path, Quoted(*other_branches.begin()), Quoted(name)));
  }
  loaded.warnings.insert(loaded.warnings.end(), file.results.warnings.begin(), file.results.warnings.end());
  history.AddResults(std::move(file.results), file.pr_runs);
}

// The warehouse's runs need this too, and whether a testbed is named at all shows only once every file is read.
void NameTestbedAndMachine(const InputFlags& flags, std::vector<ResultsFile>& files) {
  const auto has_testbed = [](const ResultsFile& file) {
    return std::ranges::any_of(file.results.runs, [](const Run& run) { return !run.testbed.empty(); });
  };
  const bool only_selects = flags.testbed_selects && std::ranges::any_of(files, has_testbed);
  for (ResultsFile& file : files) {
    for (Run& run : file.results.runs) {
      if (run.testbed.empty() && !only_selects) run.testbed = flags.reading.testbed;
      if (run.machine.empty()) run.machine = flags.reading.machine;
    }
  }
}

// Subjects name only merged PRs. Any other that has a run is taken to be open.
void AddUnmergedPulls(const std::vector<ResultsFile>& files, std::vector<PullRequest>& pulls) {
  std::set<PrNumber> known;
  for (const PullRequest& pull : pulls) known.insert(pull.number);
  for (const ResultsFile& file : files) {
    for (const Run& run : file.results.runs) {
      if (run.pr && known.insert(*run.pr).second) pulls.push_back({.number = *run.pr});
    }
  }
}

// A list may have every open PR, and there is nothing to say of those without a run.
void DropUnmeasuredPulls(const std::vector<ResultsFile>& files, std::vector<PullRequest>& pulls) {
  std::set<PrNumber> numbers;
  std::set<std::string_view> branches;
  for (const ResultsFile& file : files) {
    for (const Run& run : file.results.runs) {
      if (run.pr) numbers.insert(*run.pr);
      if (!run.pr && !run.branch.empty()) branches.insert(run.branch);
    }
  }
  std::erase_if(pulls, [&](const PullRequest& pull) {
    return !pull.Merged() && !numbers.contains(pull.number) && !branches.contains(pull.head_branch);
  });
}

Rules ChooseRules(const std::string& named, const std::vector<ResultsFile>& files) {
  if (!named.empty()) return ReadRules(named, ReadFile);
  const auto keeper = [](const ResultsFile& file) { return DefaultRulesFor(file.results.series) == "keeper"; };
  return ReadRules(std::any_of(files.begin(), files.end(), keeper) ? "keeper" : "generic");
}

}  // namespace

void ReadingFlags::AddTo(CLI::App& command) {
  const std::string group = "Reading files";
  command.add_option("--input-format", input_format, "The results' format; default: detected")
      ->check(CLI::IsMember(InputFormats()))
      ->group(group);
  command.add_option("--decimal", hints.decimal, "The decimal mark, where a table leaves it open")
      ->check(CLI::IsMember({"point", "comma"}))
      ->group(group);
  command.add_option("--date-order", hints.date_order, "Of dates like 01/02/2026")
      ->check(CLI::IsMember({"dmy", "mdy"}))
      ->group(group);
  const auto one_line = [](const std::string& name) { return OneLine(name) == name ? "" : "must be one line of text"; };
  command.add_option("--testbed", testbed, "Keeps results apart, such as x86 or arm; for those that name none")
      ->type_name("NAME")
      ->check(one_line)
      ->group(group);
  command.add_option("--machine", machine, "The hardware that ran them, such as a CPU model; for those that name none")
      ->type_name("NAME")
      ->check(one_line)
      ->group(group);
}

void AddFillInFlags(CLI::App& command, Query& fill_ins) {
  for (const auto& [name, help] : {std::pair("commit", "The commit that was measured"),
                                   {"branch", "Its branch; one that is not tracked makes a PR run"},
                                   {"pr", "The PR, for a run of its branch"},
                                   {"run", "An id that tells this run from a rerun"},
                                   {"time", "When it ran, such as 2026-05-04T03:00:00Z"}}) {
    command.add_option(fmt::format("--{}", name), fill_ins.values[name], help)->group("For what the files do not say");
  }
}

void WarehouseFlags::AddTo(CLI::App& command) {
  const auto add = [&](const std::string& name, std::string& target, const std::string& type, const std::string& help) {
    return command.add_option(name, target, help)->type_name(type)->group("Results from ClickHouse");
  };
  CLI::Option* url = add("--warehouse", settings.url, "URL", "The server's HTTP interface");
  add("--warehouse-table", settings.table, "NAME", "Default: " + settings.table)->needs(url);
  add("--warehouse-user", settings.user, "NAME", "The password is in NIGHTJAR_WAREHOUSE_PASSWORD")->needs(url);
  add("--warehouse-since", since, "DATE", "The first day to read; default: all")->needs(url);
  add("--warehouse-ca-file", settings.network.ca_file, "FILE", "A private authority to trust")->needs(url);
}

Results WarehouseFlags::Read() const {
  CheckWarehouseSettings(settings);
  WarehouseSettings complete = settings;
  complete.password = ReadWarehousePassword();
  if (!since.empty() && !(complete.since = ParseIsoTime(since))) {
    throw InputError(fmt::format("--warehouse-since: {} is no date, such as 2026-03-25", Quoted(since)));
  }
  Results results = ReadWarehouse(complete, [](const std::string& why) { PrintWarnings({why}); });
  if (results.runs.empty()) {
    results.warnings.push_back(
        fmt::format("warehouse: {} holds no finished run{}", settings.table, since.empty() ? "" : " since " + since));
  }
  return results;
}

void InputFlags::AddTo(CLI::App& command) {
  const auto add = [&](const std::string& name, auto& target, const std::string& type, const std::string& help) {
    return command.add_option(name, target, help)->type_name(type)->group("Facts")->allow_extra_args(false);
  };
  add("--git", git, "DIR", "A clone, bare or not; default: the one here");
  add("--branch", branch, "NAME", "The tracked branch; default: the clone's HEAD");
  add("--results", results, "FILE", "Nightlies: a file, COMMIT=FILE, or a folder of files named by commit; repeatable");
  add("--pr-results", pr_results, "FILE", "Runs of PRs' branches, likewise");
  add("--data-branch", data_branch, "NAME",
      fmt::format("What `nightjar ci` has stored; default, without results: {}", kUsualDataBranch));
  add("--prs", prs, "FILE", "PRs; default: read from the commits' subjects");
  add("--rules", rules, "NAME|FILE", "keeper, generic or a file; default: by the scenarios' names");
  decisions.AddTo(command);
  reading.AddTo(command);
  warehouse.AddTo(command);
}

LoadedProject LoadProject(const InputFlags& flags) {
  const StageTimer timer(Stage::kMap);
  Repository repository = Repository::Open(flags.git);
  LoadedProject loaded{std::make_shared<SharedRepository>(), repository.OriginUrl()};
  const bool has_results = !flags.results.empty() || !flags.pr_results.empty() || flags.warehouse.Given();
  std::optional<JobFacts> stored;
  if (!has_results || !flags.data_branch.empty()) stored = ReadJobFacts(repository, flags.data_branch);
  const std::string branch = !flags.branch.empty() ? flags.branch
                             : stored              ? stored->TrackedRevision(repository)
                                                   : repository.HeadBranch();
  // Reading commits takes as long as reading results, and neither needs the other.
  auto line = std::async(std::launch::async, WalkBranch, flags.git, branch);

  std::vector<ResultsFile> files;
  for (const bool pr_runs : {false, true}) {
    for (const std::string& argument : pr_runs ? flags.pr_results : flags.results) {
      std::ranges::copy(AddResultsFiles(argument, pr_runs, files), std::back_inserter(loaded.warnings));
    }
  }
  for (ResultsFile& file : files) {
    ReadOptions options = flags.reading.For(file.path);
    options.defaults = {.commit = CommitOfFile(repository, file), .machine = flags.reading.machine};
    options.is_pr_run = [&](const Run& run) { return file.pr_runs || run.pr; };
    file.results = ReadResults(ReadFile(file.path), options);
  }
  if (flags.warehouse.Given()) files.push_back({.path = "warehouse", .results = flags.warehouse.Read()});
  NameTestbedAndMachine(flags, files);
  std::vector<PullRequest> pulls;
  if (!flags.prs.empty()) pulls = ReadPulls(ReadFile(flags.prs), flags.prs, flags.reading.hints);
  DropUnmeasuredPulls(files, pulls);

  Rules rules = stored && flags.rules.empty() ? std::move(stored->rules) : ChooseRules(flags.rules, files);
  LineUpdate update = line.get();
  const std::string name = BranchName(repository, branch, update, pulls);
  std::vector<std::string> parents = ParentBranches(repository, name, pulls);
  if (stored) {
    std::ranges::copy_if(stored->branches, std::back_inserter(parents),
                         [&](const std::string& one) { return one != name; });
  }
  loaded.repository->Use(std::move(repository));
  loaded.project = std::make_unique<Project>(std::move(rules), std::vector{name}, LookupsIn(loaded.repository));
  History& history = loaded.project->history();
  history.InheritFrom(parents);
  history.Advance(0, std::move(update));
  if (flags.prs.empty()) pulls = PullsFromSubjects(history.line(0));
  if (flags.prs.empty() && pulls.empty() && !stored) {
    loaded.warnings.push_back(
        fmt::format(R"x(no subject on {} names a PR, as "(#12)" or "Merge pull request #12" would; )x"
                    "list them with --prs, or name another --branch",
                    Quoted(name)));
  }
  if (flags.prs.empty()) AddUnmergedPulls(files, pulls);
  for (PullRequest& pull : pulls) {
    RefuseAmbiguous(history, flags.prs, pull.merge_commit);
    history.AddPull(std::move(pull));
  }
  // What the forge said of a PR replaces what its subject gave.
  if (stored) AddStoredFacts(std::move(stored->facts), history);
  SeriesOrigins origins;
  for (ResultsFile& file : files) AddFile(file, name, parents, origins, loaded);
  loaded.branch = flags.decisions.Publish(*loaded.project);
  return loaded;
}

}  // namespace nightjar
