#include "ci/job_repo.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "bot/config/template_folder.h"
#include "bot/facts/repo_rules.h"
#include "formats/rules/rules_reader.h"

namespace nightjar {
namespace {

// Of a history that the first job brings along, only the PRs of this much get comments.
constexpr Time kImportedCommentSeconds = 7 * kSecondsPerDay;

// Empty if these results hold no nightly.
std::optional<Time> FirstCommentTime(const std::vector<Results>& results, const std::vector<std::string>& branches,
                                     Time now) {
  std::vector<Time> times;
  for (const Results& file : results) {
    for (const Run& run : file.runs) {
      if (NightlyBranchOf(run, branches)) times.push_back(std::min(run.time.value_or(now), now));
    }
  }
  if (times.empty()) return std::nullopt;
  const auto [first, last] = std::ranges::minmax(times);
  return std::max(first, last - kImportedCommentSeconds);
}

// A rules file is read from the tracked branch, where a PR cannot change it before its merge.
void ChooseJobRules(const JobClone& clone, const std::string& named, const std::vector<Results>& results,
                    JobSettings& settings, RepoConfig& repo) {
  if (IsBuiltInRules(named)) settings.rules = named;
  for (const Results& file : results) {
    if (settings.rules.empty() && DefaultRulesFor(file.series) == "keeper") settings.rules = "keeper";
  }
  if (settings.rules.empty() && !results.empty()) settings.rules = "generic";
  repo.rules = ReadRules(settings.rules.empty() ? "generic" : settings.rules);
  settings.rules_path.clear();
  if (IsBuiltInRules(named)) return;

  const std::string tip = "refs/remotes/origin/" + repo.branches.front();
  const std::optional<std::string> path = PathInRepository(named.empty() ? std::string(kUsualRulesPath) : named);
  if (path && clone.git().Try({"cat-file", "-e", tip + ":" + *path}).ok) {
    repo.rules_path = settings.rules_path = *path;
  } else if (!named.empty()) {
    repo.rules = ReadRules(named, ReadFile);
  }
}

Config ConfigOfJob(const JobEvent& event, const JobClone& clone, const JobOptions& options,
                   const std::vector<Results>& results, BranchStore& stored, Time now) {
  Config config{.data_dir = stored.folder(),
                .settle_seconds = options.settle_seconds,
                .templates = options.templates,
                .forge = event.forge};
  RepoConfig& repo = config.repos.emplace_back(options.repo);
  repo.name = event.repository;
  repo.mirror = clone.git().folder();
  repo.mirror_refs = "refs/remotes/origin/";
  // Only a job could notice, and a job is no silence.
  repo.silence_seconds = 0;

  JobSettings settings = ReadJobSettings(stored.store(), stored.repo());
  settings.branches = repo.branches;
  ChooseJobRules(clone, options.rules, results, settings, repo);
  if (!settings.comment_since) settings.comment_since = FirstCommentTime(results, repo.branches, now);
  if (repo.comment_since) settings.comment_since = repo.comment_since;
  repo.comment_since = settings.comment_since.value_or(now);
  KeepJobSettings(stored.store(), stored.repo(), settings);
  if (repo.rules_path.empty()) return config;
  // Before any result is taken in, as rules rename series.
  try {
    const Repository repository = clone.Open();
    const std::string tip = repository.Resolve(repo.mirror_refs + repo.branches.front()).value_or("");
    KeepAsLastGood(stored.store(), stored.repo(), ReadRepoRules(repository, tip, repo.rules_path));
  } catch (const InputError&) {
    // The last good ones stay in force, and the reconciler will say why.
    return config;
  }
  return config;
}

}  // namespace

std::vector<std::string> TrackedBranches(const JobEvent& event, const JobClone& clone, const JobOptions& options) {
  if (!options.repo.branches.empty()) return options.repo.branches;
  if (!event.default_branch.empty()) return {event.default_branch};
  // A schedule runs only on the default branch.
  if (event.name == "schedule" && !event.branch.empty()) return {event.branch};
  const std::string branch = clone.AskDefaultBranch();
  if (branch.empty()) throw InputError("origin does not say which branch is its default; name it with --track");
  return {branch};
}

JobRepo::JobRepo(const JobEvent& event, const JobClone& clone, const JobOptions& options,
                 const std::optional<std::string>& data_commit, const std::vector<Results>& results, Time now)
    : stored_(clone.Open(), data_commit, event.repository),
      paths_(stored_.paths()),
      config_(ConfigOfJob(event, clone, options, results, stored_, now)),
      templates_(LoadTemplates(config_.templates)),
      shared_{.config = config_,
              .templates = templates_,
              .store = stored_.store(),
              .mirrors = stored_.folder(),
              .fetch_mirror =
                  [this, &clone](const std::vector<PrNumber>& pulls) {
                    clone.Fetch(config_.repos.front().branches, pulls);
                  }},
      // Commands are looked for from the time of first sight on.
      watched_(shared_, config_.repos.front(), std::max<Time>(1, config_.repos.front().comment_since.value_or(now))) {
  if (event.facts.pull) store().AddPulls(watched_.id, {*event.facts.pull});
  if (event.facts.command) store().AddCommand(watched_.id, *event.facts.command);
}

void JobRepo::MarkSaved(const ArchiveChanges& changes) {
  for (const auto& entry : changes.written) paths_.insert(entry.first);
}

ArchiveChanges JobRepo::AllChanges() {
  ArchiveChanges changes = RunChanges();
  ArchiveChanges state = stored_.StateChanges();
  changes.written.merge(state.written);
  changes.deleted.merge(state.deleted);
  return changes;
}

}  // namespace nightjar
