#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "bot/facts/backoff.h"
#include "bot/facts/repo_facts.h"
#include "forge/forge.h"
#include "report/present/report_context.h"

namespace nightjar {

// What all repositories of a service share.
struct Shared {
  const Config& config;
  const Templates& templates;
  Store& store;
  std::filesystem::path mirrors;
  bool dry_run = false;
  // If set, it brings a mirror that is not the service's own up to date, with the heads of these PRs.
  std::function<void(const std::vector<PrNumber>&)> fetch_mirror;
};

// Where the service keeps its mirrors. Further replicas on the same volume take the slots after 0.
std::filesystem::path MirrorsFolder(const Config& config, int slot);
// The operator's mirror of a repository, else its place in such a folder.
std::filesystem::path MirrorPath(const std::filesystem::path& mirrors, const RepoConfig& repo, RepoId id);

struct RepoHealth {
  // A stage that hangs has no error until its time is up.
  struct Busy {
    std::string_view stage;
    Instant since;
  };

  bool loaded = false;      // The stored facts and the mirror have been read.
  bool publishing = false;  // This process holds the lease.
  std::optional<Time> polled_at, fetched_at;
  size_t waiting = 0;                         // PRs and nightlies whose posts are still to be settled.
  std::map<std::string, std::string> errors;  // The standing one of each stage.
  std::optional<Busy> busy;
};

// One repository as the request handlers and its reconciler share it. Thread-safe.
class WatchedRepo {
 public:
  WatchedRepo(const Shared& of, const RepoConfig& settings, Time now);

  StoredRepo Stored() const;
  // Records the forge's id, and a new name if it has one.
  void Identify(int64_t forge_id, const std::string& name);
  bool HasName(std::string_view name) const;
  std::string CloneUrl() const;
  ReportContext ReportContextFor(Assessor& assessor) const;

  RepoHealth Health() const;
  void UpdateHealth(const std::function<void(RepoHealth&)>& update);

  // Tells the reconciler that something was stored.
  void Wake();
  // Asks for a fetch that begins after this call, and waits up to `patience` for its end.
  void Fetch(std::chrono::milliseconds patience = {});
  void Stop();

  // For the reconciler.
  bool Stopping() const { return stopping_; }
  void Sleep(std::chrono::milliseconds at_least, Instant until);
  int64_t FetchesAsked() const;
  void FetchesDone(int64_t asked);

  const Shared& shared;
  const RepoConfig& config;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  StoredRepo stored_;
  RepoHealth health_;
  bool woken_ = false;
  std::atomic<bool> stopping_ = false;
  int64_t fetches_asked_ = 0;
  int64_t fetches_done_ = 0;

 public:
  const RepoId id;
  const Time comment_since;
  const Time started_at;
  const std::filesystem::path mirror;
  RepoFacts facts;
  // Held from parsing an untrusted upload until it is stored, so that two cannot both take the last room.
  std::mutex untrusted_uploads;
};

}  // namespace nightjar
