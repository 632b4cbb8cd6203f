#include "bot/facts/backfill.h"

#include <fmt/format.h>

#include <chrono>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "bot/facts/backoff.h"
#include "bot/facts/repo_rules.h"
#include "bot/facts/upload.h"
#include "forge/rest_forge.h"
#include "report/present/wording.h"

namespace nightjar {

Backfill::Backfill(const RepoConfig& config, Store& store, bool dry_run, Progress progress)
    : config_(config),
      store_(store),
      dry_run_(dry_run),
      progress_(std::move(progress)),
      repo_(store.Repo({config.name, config.forge_id}, 0)),
      rules_(StandingRules(store, repo_.id, config)),
      origins_(AmongStoredNightlies(store, repo_.id, config)) {}

// Sits out rate limits, and short outages.
template <typename Call>
auto Backfill::WithRetries(const Call& call) {
  constexpr int kMostFailures = 3;
  for (Backoff backoff;;) {
    try {
      return call();
    } catch (const ForgeError& error) {
      if (error.kind == ForgeError::Kind::kRateLimited) backoff.failures = 0;
      if (!error.IsOutage() || backoff.failures == kMostFailures) {
        throw std::runtime_error(fmt::format("{}: {}; run this again to go on from here", config_.name, error.what()));
      }
      backoff.Fail(InstantNow(), std::chrono::minutes(1), error.wait);
      progress_(fmt::format("{}: {}; waiting until {}", config_.name, error.what(),
                            FormatTime(SecondsOf(backoff.not_before))));
      std::this_thread::sleep_until(backoff.not_before);
    }
  }
}

void Backfill::ImportPulls(ForgeClient& client, std::optional<Time> since) {
  // A PR that is updated meanwhile moves to the front and pushes the rest back, so going on from a page skips none.
  constexpr const char* kNextPage = "backfill page";
  const auto forge = RestForge::Open(client, repo_.current_name);
  const RepoDescription described = WithRetries([&] { return forge->Describe(repo_.forge_id); });
  if (!dry_run_) store_.IdentifyRepo(repo_.id, described.id, described.name);
  const std::string origin = ParseUrl(client.settings().api_url).origin;
  std::string next = store_.State(repo_.id, kNextPage);
  if (!next.empty()) progress_(fmt::format("{}: going on from where the last run stopped", config_.name));
  size_t seen = 0;
  size_t added = 0;
  do {
    const PullPage page = WithRetries([&] { return forge->RecentPulls(next.empty() ? "" : origin + next, ""); });
    next = page.next.empty() || page.oldest_update < since ? "" : page.next.substr(origin.size());
    seen += page.merged.size();
    if (!dry_run_) {
      added += store_.AddPulls(repo_.id, page.merged);
      store_.AddPulls(repo_.id, page.unmerged);
      store_.SetState(repo_.id, kNextPage, next);
    }
    progress_(fmt::format("{}: {}{}{}", config_.name, Counted(seen, "merged PR"),
                          dry_run_ ? "" : fmt::format(", {} new", added),
                          page.oldest_update ? ", back to " + FormatDate(*page.oldest_update) : ""));
  } while (!next.empty());
}

void Backfill::Check(const Results& results, const std::string& name) {
  if (!catalog_) {
    catalog_.emplace(rules_);
    for (const Series& series : store_.KnownSeries(repo_.id, config_.branches)) catalog_->Intern(series);
  }
  Catalog& catalog = *catalog_;
  origins_.Check(
      catalog, results, name, [&](const Run& run) { return !IsPrRun(config_, run); },
      [&](const Series& series) { catalog.Intern(series); });
}

void Backfill::ImportResults(Results results, const std::string& name) {
  Results pr_runs = TakePrRuns(results, config_.branches);
  ImportInSlices(std::move(results), name);
  ImportInSlices(std::move(pr_runs), name);
}

void Backfill::ImportInSlices(Results results, const std::string& name) {
  constexpr size_t kSliceSamples = 200'000;
  constexpr size_t kSliceRuns = 2000;
  Results slice{std::move(results.series)};
  size_t samples = 0;
  size_t added = 0;
  for (size_t done = 1; done <= results.runs.size(); ++done) {
    samples += slice.runs.emplace_back(std::move(results.runs[done - 1])).samples.size();
    if (samples < kSliceSamples && slice.runs.size() < kSliceRuns && done < results.runs.size()) continue;
    if (!dry_run_) added += store_.AddResults(repo_.id, slice, 0);
    progress_(fmt::format("{}: {} of {}{}", name, done, Counted(results.runs.size(), "run"),
                          dry_run_ ? "" : fmt::format(", {} new", added)));
    slice.runs.clear();
    samples = 0;
  }
}

}  // namespace nightjar
