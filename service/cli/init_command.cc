#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "ci/branch_store.h"
#include "cli/commands.h"
#include "cli/init_workflow.h"
#include "cli/inputs.h"
#include "cli/origin.h"
#include "cli/results_files.h"
#include "forge/rest_forge.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {
namespace {

constexpr std::string_view kInitConfigName = "nightjar.toml";

constexpr std::string_view kInitConfig = R"(# For `nightjar serve`. Paths are relative to this file.
# Secrets come from the environment: NIGHTJAR_FORGE_TOKEN, NIGHTJAR_WEBHOOK_SECRET, NIGHTJAR_WRITE_TOKEN and
# NIGHTJAR_READ_TOKEN, each also as NAME_FILE.

listen = "127.0.0.1:8080"
data_dir = "nightjar-data"  # The SQLite file and the git mirrors. Keep it out of version control.
poll_seconds = 300          # How often to look for merges whose webhook was lost.
settle_seconds = 3600       # Quiet time before a nightly that lacks series is reported.

[forge]
{forge_note}kind = "{kind}"  # "github" or "gitea"
api_url = {api_url}

[[repos]]
name = {name}
clone_url = {clone_url}
branches = [{branch}]  # Where the nightlies run. Results of other branches count as PR runs.
rules = "{rules}"
# summary_issue = 1  # The issue that gets a summary of each nightly.
# regression_issues = true  # Opens an issue for each regression. The credentials need Issues: write.
# public = true  # Lets anyone read the dashboard and the API without a token.
{warehouse})";

constexpr std::string_view kInitWarehouse = R"(
# To poll ClickHouse for results. The password is in NIGHTJAR_WAREHOUSE_PASSWORD.
# [repos.warehouse]
# url = "https://clickhouse.example.org:8443"
# user = "reader"
)";

constexpr std::string_view kInitRules =
    R"(# How results are judged. Whatever this file leaves out comes from the built-in rules that it extends.
extends = "{base}"

# The learned judge, which `generic` uses, holds a series against its own history from its tenth nightly on. For the
# bands to go on deciding:
# judge = "bands"

# What a PR's run is held against: "nightly" if PRs are measured just like the nightlies, as in the workflow that was
# written with this file; "pool", the other PRs' runs, if they run on other machines.
[pool]
against = "{against}"

# A metric is judged once it is known which way is better. To give one bands of its own, add the percentages at which
# clean and watch end, such as `clean = 5, watch = 15`. To show it and never judge it, add `info = true`.
# A direction set here overrides any that the results give.
[metrics]
{metrics}
# Changes under these paths are changes to the benchmarks themselves. Verdicts then carry a warning.
# [suspicion]
# harness_paths = ["bench/"]
)";

constexpr std::string_view kInitSteps = R"(Wrote {config} and {rules} for {name}, branch {branch}.

Next:
1. {review}
2. With results of two commits or more, judge the merged PRs here, with no service:
     nightjar verdict --git {git} --branch {branch} --rules {rules} --results {results}
{workflow}
For the API, the dashboard or many repositories, run the service instead:
1. Set NIGHTJAR_FORGE_TOKEN, NIGHTJAR_WEBHOOK_SECRET and NIGHTJAR_WRITE_TOKEN, then check and start the service:
     nightjar doctor --config {config}
     nightjar serve --config {config}
2. On the forge, add a JSON webhook for pull requests and issue comments, to /webhook, with that secret.
3. After each nightly, send its results with `nightjar upload` or with the action .github/actions/upload.
)";

struct InitFlags {
  std::vector<std::string> results;
  std::string git = ".";
  std::string folder = ".";
  std::string branch;
  std::string name;
  std::string command;
  std::string action = OwnAction();
  bool force = false;
  ReadingFlags reading;
};

std::string ShellWord(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("._-/=").find(c) != std::string::npos;
  };
  if (std::all_of(text.begin(), text.end(), plain)) return text;
  return fmt::format("'{}'", fmt::join(Split(text, '\''), R"('\'')"));
}

Origin ChooseOrigin(const Repository& repository, const InitFlags& flags, std::vector<std::string>& warnings) {
  if (!flags.name.empty() && !IsRepoName(flags.name)) {
    throw InputError(fmt::format("--name: {} is not OWNER/NAME", Quoted(flags.name)));
  }
  auto origin = ParseOrigin(repository.OriginUrl().value_or(""));
  if (!origin) {
    origin = {"owner/name", repository.Folder().string(), "github", "https://api.github.com"};
    warnings.push_back(fmt::format("origin names no forge: in {}, set {}the forge and clone_url", kInitConfigName,
                                   flags.name.empty() ? "the name, " : ""));
  } else if (origin->forge_guessed) {
    warnings.push_back(fmt::format("the forge's kind is a guess: check it in {}. Nightjar works with GitHub and Gitea",
                                   kInitConfigName));
  }
  if (!flags.name.empty()) origin->name = flags.name;
  return *origin;
}

// The clone may well be on a branch of work, so what origin calls its default comes first.
std::string ChooseBranch(const Repository& repository, const InitFlags& flags) {
  if (!flags.branch.empty()) {
    if (repository.BranchTip(flags.branch)) return flags.branch.substr(flags.branch.starts_with("origin/") ? 7 : 0);
    throw InputError(fmt::format("{}: has no branch {}", flags.git, Quoted(flags.branch)));
  }
  if (const auto branch = repository.OriginDefaultBranch()) return *branch;
  if (std::string head = repository.HeadBranch(); head != "HEAD") return head;
  throw InputError(fmt::format("{}: is on no branch; name the one that the nightlies test with --branch", flags.git));
}

struct MetricLines {
  std::string text;
  size_t undirected = 0;
};

MetricLines DescribeMetrics(const std::vector<Series>& all, const Rules& base) {
  std::map<std::string, std::set<Direction>> metrics;
  for (const Series& series : all) {
    const std::string_view metric = base.CanonicalMetric(series.metric);
    metrics[std::string(metric)].insert(base.DirectionOf(metric, series.direction));
  }
  MetricLines lines;
  for (const auto& [metric, directions] : metrics) {
    const std::string key = JsonString(metric);
    const MetricRule* rule = base.FindMetric(metric);
    // Keeper's rules have no band to go with a bare direction.
    const bool banded = !base.direction_bands.empty() || (rule != nullptr && rule->band);
    const std::string_view band = banded ? "" : ", clean = 10, watch = 30";
    if (base.FindCounter(metric) != nullptr) {
      lines.text += fmt::format("# {} counts failures: any value but 0 fails the PR.\n", key);
    } else if (rule != nullptr && !rule->quoted) {
      lines.text += fmt::format("# {} is left out of every table.\n", key);
    } else if (directions.size() > 1) {
      lines.text +=
          fmt::format("# {} has no one direction: the results give it for each benchmark, or for some.\n", key);
    } else if (const auto better = DirectionName(*directions.begin())) {
      lines.text += fmt::format("{} = {{ better = \"{}\"{} }}\n", key, *better, band);
    } else {
      lines.text +=
          fmt::format("# {} = {{ better = \"lower\"{} }}  # Or \"higher\". Not judged until set.\n", key, band);
      ++lines.undirected;
    }
  }
  if (metrics.empty()) lines.text = "# \"time\" = { better = \"lower\" }\n";
  return lines;
}

void RefuseToOverwrite(const std::filesystem::path& path, bool force) {
  const auto status = std::filesystem::symlink_status(path);
  if (std::filesystem::is_directory(status)) throw InputError(fmt::format("{}: is a folder", path.string()));
  if (std::filesystem::exists(status) && !force) {
    throw InputError(fmt::format("{}: exists, so nothing was written; --force replaces it", path.string()));
  }
}

std::string ConfigText(const Origin& origin, const std::string& branch, const Rules& base) {
  const std::string_view note =
      "# A guess. The API is at /api/v3 on GitHub Enterprise Server, and at /api/v1 on Gitea.\n";
  return fmt::format(kInitConfig, fmt::arg("forge_note", origin.forge_guessed ? note : ""),
                     fmt::arg("kind", origin.forge_kind), fmt::arg("api_url", JsonString(origin.api_url)),
                     fmt::arg("name", JsonString(origin.name)), fmt::arg("clone_url", JsonString(origin.clone_url)),
                     fmt::arg("branch", JsonString(branch)), fmt::arg("rules", kUsualRulesPath),
                     fmt::arg("warehouse", base.name == "keeper" ? kInitWarehouse : ""));
}

// Returns the step that tells of it. One that exists is the project's own by now, and stays.
std::string WriteWorkflow(const InitFlags& flags, const std::string& branch) {
  const auto path = (std::filesystem::path(flags.folder) / kInitWorkflowPath).lexically_normal();
  if (std::filesystem::exists(path) && !flags.force) {
    return fmt::format("3. {} exists, and was left as it is.\n", ShellWord(path));
  }
  std::filesystem::create_directories(path.parent_path());
  const std::string action = flags.action.empty() ? "OWNER/nightjar/.github/actions/ci@TAG" : flags.action;
  WriteFile(path, WorkflowText({branch, flags.command, flags.results, action}));
  return fmt::format(
      "3. For comments with no server, commit the rules and {}, which was written too.\n{}{}", ShellWord(path),
      flags.command.empty() ? "   First put the command that runs your benchmarks into it.\n" : "",
      flags.action.empty() ? "   First replace OWNER and TAG in it with where Nightjar's releases are.\n" : "");
}

int RunInit(const InitFlags& flags) {
  const auto config_path = (std::filesystem::path(flags.folder) / kInitConfigName).lexically_normal();
  const auto rules_path = config_path.parent_path() / kUsualRulesPath;
  for (const auto& path : {config_path, rules_path}) RefuseToOverwrite(path, flags.force);

  std::vector<std::string> warnings;
  const Repository repository = Repository::Open(flags.git);
  const Origin origin = ChooseOrigin(repository, flags, warnings);
  const std::string branch = ChooseBranch(repository, flags);
  std::vector<Series> series;
  bool names_commits = flags.results.size() == 1;
  std::vector<ResultsFile> files;
  for (const std::string& argument : flags.results) PrintWarnings(AddResultsFiles(argument, false, files));
  for (const ResultsFile& file : files) {
    ReadOptions options = flags.reading.For(file.path);
    options.needs_commit = false;
    const Results results = ReadResults(ReadFile(file.path), options);
    series.insert(series.end(), results.series.begin(), results.series.end());
    warnings.insert(warnings.end(), results.warnings.begin(), results.warnings.end());
    names_commits = names_commits && !results.runs.empty() && !(results.runs.front().commit + file.revision).empty();
  }
  const Rules base = ReadRules(DefaultRulesFor(series));
  const MetricLines metrics = DescribeMetrics(series, base);

  std::filesystem::create_directories(flags.folder);
  WriteFile(rules_path, fmt::format(kInitRules, fmt::arg("base", base.name),
                                    fmt::arg("against", base.name == "keeper" ? "pool" : "nightly"),
                                    fmt::arg("metrics", metrics.text)));
  WriteFile(config_path, ConfigText(origin, branch, base));
  PrintWarnings(warnings);
  const std::string review =
      metrics.undirected == 0
          ? "Read both files."
          : fmt::format("Read both files. The rules list {} with no direction; set it for those to be judged.",
                        Counted(metrics.undirected, "metric"));
  Print(fmt::format(
      kInitSteps, fmt::arg("config", ShellWord(config_path)), fmt::arg("rules", ShellWord(rules_path)),
      fmt::arg("name", origin.name), fmt::arg("branch", ShellWord(branch)), fmt::arg("review", review),
      fmt::arg("workflow", WriteWorkflow(flags, branch)), fmt::arg("git", ShellWord(flags.git)),
      fmt::arg("results", names_commits ? ShellWord(flags.results[0]) : "COMMIT=FILE --results COMMIT=FILE")));
  return kExitDone;
}

}  // namespace

Command AddInitCommand(CLI::App& app) {
  const auto flags = std::make_shared<InitFlags>();
  CLI::App* command =
      app.add_subcommand("init", "Write rules, a workflow and a configuration for a clone")->group("Setting up");
  command->add_option("results,--results", flags->results, "Results whose metrics the rules should list")
      ->type_name("FILE");
  command->add_option("--git", flags->git, "The clone; default: the one here")->type_name("DIR");
  command->add_option("--dir", flags->folder, "Where to write; default: here")->type_name("DIR");
  command->add_option("--branch", flags->branch, "The tracked branch; default: origin's default, else the clone's")
      ->type_name("NAME");
  command->add_option("--name", flags->name, "The repository; default: from origin")->type_name("OWNER/NAME");
  command->add_option("--command", flags->command, "For the workflow: what runs the benchmarks")->type_name("TEXT");
  command->add_option("--action", flags->action, "For the workflow: Nightjar's action, as `uses` takes it")
      ->type_name("NAME");
  command->add_flag("--force", flags->force, "Replace files that exist");
  flags->reading.AddTo(*command);
  return {command, [flags] { return RunInit(*flags); }};
}

}  // namespace nightjar
