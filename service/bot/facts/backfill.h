#pragma once

#include <functional>
#include <optional>
#include <string>

#include "analysis/history/catalog.h"
#include "bot/config/config.h"
#include "forge/client.h"
#include "report/present/series_origins.h"
#include "store/store.h"

namespace nightjar {

// Imports a repository's past. It only stores facts, so it may run beside the service, and posts nothing.
class Backfill {
 public:
  using Progress = std::function<void(const std::string& line)>;

  // With `dry_run`, it reads everything and stores nothing.
  Backfill(const RepoConfig& config, Store& store, bool dry_run, Progress progress);

  // The merged PRs that were updated since then, or all. Goes on from where a run that was cut off stopped.
  void ImportPulls(ForgeClient& client, std::optional<Time> since);

  // Throws ConflictError if the series do not fit those that are stored, or that earlier calls checked.
  void Check(const Results& results, const std::string& name);
  // In slices, so that the service's own writes never wait long. Importing a file again adds only what is lacking.
  void ImportResults(Results results, const std::string& name);

  // Those that the service goes by.
  const Rules& rules() const { return rules_; }

 private:
  void ImportInSlices(Results results, const std::string& name);
  template <typename Call>
  auto WithRetries(const Call& call);

  const RepoConfig& config_;
  Store& store_;
  const bool dry_run_;
  const Progress progress_;
  const StoredRepo repo_;
  const Rules rules_;
  std::optional<Catalog> catalog_;
  SeriesOrigins origins_;
};

}  // namespace nightjar
