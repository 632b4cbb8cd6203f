#include "bot/facts/upload.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/markdown.h"
#include "base/text.h"
#include "bot/facts/pr_allowance.h"

namespace nightjar {
namespace {

void WarnOfOtherUnits(const Catalog& catalog, const Results& pr_runs, std::vector<std::string>& warnings) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const Series& series : pr_runs.series) {
    const auto conflict = catalog.Conflict(series);
    if (conflict && conflict->kind == SeriesConflict::Kind::kUnit) names.push_back(SeriesLabel(series));
  }
  if (names.empty()) return;
  warnings.push_back(fmt::format("The PR runs' values of {} are left out, as the nightlies have another unit.",
                                 ListOfNames(names, kMostNamed)));
}

void WarnOfStandings(const std::vector<RunStanding>& standings, std::vector<std::string>& warnings) {
  const auto late = std::ranges::count(standings, RunStanding::kLate);
  const auto waiting = std::ranges::count_if(standings, IsUnconfirmed) - late;
  if (waiting > 0) {
    warnings.push_back(fmt::format(
        "Runs that the PR token sends count only once the forge shows their commit as the head of their PR. Here it "
        "has not yet done so for {}.",
        Counted(waiting, "run")));
  }
  if (late == 0) return;
  warnings.push_back(
      fmt::format("Runs that the PR token sends over {} hours after their PR was merged or closed do not count. Such "
                  "runs here: {}.",
                  kUploadGraceSeconds / 3600, late));
}

int StoreUntrusted(WatchedRepo& repo, Results& pr_runs, Time now, std::vector<std::string>& warnings) {
  RefuseLargeUpload(pr_runs);
  for (Run& run : pr_runs.runs) run.received_at = now;
  const UploadWeight weight = repo.facts.Weigh(pr_runs);
  RefusePastAllowance(weight, repo.shared.config.limits.pr_token);
  WarnOfStandings(weight.standings, warnings);
  return repo.shared.store.AddResults(repo.id, pr_runs, now);
}

int StoreTrusted(WatchedRepo& repo, const Results& nightlies, const Results& pr_runs, Time now) {
  Store& store = repo.shared.store;
  const FindRunWith find_run = AmongStoredNightlies(store, repo.id, repo.config);
  const auto facts = repo.facts.Latest();
  RefuseConflicts(facts->catalog(), nightlies.series, "", find_run);
  const auto fits_newer = [&](const std::vector<Series>& newer) {
    Catalog catalog(facts->rules());
    for (const Series& series : newer) catalog.Intern(series);
    RefuseConflicts(catalog, nightlies.series);
  };
  try {
    return store.AddResults(repo.id, nightlies, now, SeriesCheck{facts->cursor.seq, fits_newer, repo.config.branches},
                            pr_runs);
  } catch (const ConflictError&) {
    // The other run can be looked up only outside the transaction.
    RefuseConflicts(repo.facts.Latest()->catalog(), nightlies.series, "", find_run);
    throw;
  }
}

}  // namespace

StoredUpload StoreUpload(WatchedRepo& repo, Results results, Time now) {
  Results pr_runs = TakePrRuns(results, repo.config.branches);
  StoredUpload stored;
  stored.new_runs = std::ranges::any_of(pr_runs.runs, &Run::untrusted)
                        ? StoreUntrusted(repo, pr_runs, now, stored.warnings)
                        : StoreTrusted(repo, results, pr_runs, now);
  WarnOfOtherUnits(repo.facts.Current()->catalog(), pr_runs, stored.warnings);
  return stored;
}

FindRunWith AmongStoredNightlies(Store& store, RepoId repo, const RepoConfig& config) {
  return [&store, repo, &config](const SeriesTest& test) {
    const std::optional<Run> run = store.FindNightlyWith(repo, config.branches, test);
    return run ? std::optional(DescribeRun(run->id, run->commit)) : std::nullopt;
  };
}

}  // namespace nightjar
