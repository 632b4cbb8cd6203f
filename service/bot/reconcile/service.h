#pragma once

#include <filesystem>
#include <memory>
#include <thread>
#include <vector>

#include "bot/facts/watched_repo.h"
#include "bot/publish/outlets.h"

namespace nightjar {

// An exclusive lock on a file, which ends with the process.
class FileLock {
 public:
  // Null if another process has it.
  static std::unique_ptr<FileLock> Try(const std::filesystem::path& path);
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}
  FileLock(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

// The store, the forge and the repositories of one running service.
class Service {
 public:
  // Locks the data folder and opens the store. Throws InputError if another service is using them.
  // With `dry_run`, that is shown what would be posted, and nothing is.
  explicit Service(Config config, DryRunSink dry_run = {}, Time now = Now());
  ~Service() { Stop(); }

  // Starts a reconciler for each repository, on a thread of its own, so that a slow one stalls no other.
  void Start();
  // Lets each finish the call that it is making.
  void Stop();

  // The live ones, or those of a dry run.
  Outlets OutletsFor(WatchedRepo& repo);

  const Config& config() const { return config_; }
  Store& store() { return store_; }
  const std::vector<std::unique_ptr<WatchedRepo>>& repos() const { return repos_; }

  // Null if it is not ours. The forge's id decides where both sides know it, since names can change hands.
  WatchedRepo* FindRepo(std::string_view name, std::optional<int64_t> forge_id = {}) const;

 private:
  std::filesystem::path LockDataFolder();

  const Config config_;
  const Templates templates_;
  std::unique_ptr<FileLock> lock_;
  const std::filesystem::path mirrors_;
  Store store_;
  ForgeClient forge_;
  const DryRunSink dry_run_;
  Shared shared_;
  std::vector<std::unique_ptr<WatchedRepo>> repos_;
  std::vector<std::thread> threads_;
};

// Makes the data folder if need be, for its owner alone: it holds a copy of the source.
void MakeDataFolder(const Config& config);

}  // namespace nightjar
