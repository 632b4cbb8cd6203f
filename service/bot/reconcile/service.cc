#include "bot/reconcile/service.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "base/error.h"
#include "bot/config/template_folder.h"
#include "bot/reconcile/perf_recorder.h"
#include "bot/reconcile/reconciler.h"

namespace nightjar {

std::unique_ptr<FileLock> FileLock::Try(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    throw InputError(fmt::format("{}: cannot write: {}", path.string(), std::generic_category().message(errno)));
  }
  auto lock = std::make_unique<FileLock>(descriptor);
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : nullptr;
}

FileLock::~FileLock() { close(descriptor_); }

void MakeDataFolder(const Config& config) {
  std::error_code error;
  if (std::filesystem::create_directories(config.data_dir, error)) {
    std::filesystem::permissions(config.data_dir, std::filesystem::perms::owner_all, error);
  }
  if (error) throw InputError(fmt::format("{}: cannot make data_dir: {}", config.data_dir.string(), error.message()));
}

std::filesystem::path Service::LockDataFolder() {
  constexpr int kMostReplicas = 64;
  MakeDataFolder(config_);
  // Replicas may share a volume, but each needs mirrors of its own.
  for (int slot = 0; slot < (IsPostgresUrl(config_.database) ? kMostReplicas : 1); ++slot) {
    std::filesystem::path mirrors = MirrorsFolder(config_, slot);
    lock_ = FileLock::Try(mirrors.string() + ".lock");
    if (!lock_) continue;
    std::filesystem::create_directories(mirrors);
    return mirrors;
  }
  throw InputError(
      fmt::format("{} is locked: another Nightjar is using it. Stop that one, or use PostgreSQL to run several",
                  config_.data_dir.string()));
}

Service::Service(Config config, DryRunSink dry_run, Time now)
    : config_(std::move(config)),
      templates_(LoadTemplates(config_.templates)),
      mirrors_(LockDataFolder()),
      store_(config_.database),
      forge_(config_.forge),
      dry_run_(std::move(dry_run)),
      shared_{config_, templates_, store_, mirrors_, static_cast<bool>(dry_run_)} {
  if (!config_.forge.network.ca_file.empty()) Repository::TrustCaFile(config_.forge.network.ca_file);
  for (const RepoConfig& repo : config_.repos) {
    auto watched = std::make_unique<WatchedRepo>(shared_, repo, now);
    for (const auto& other : repos_) {
      if (other->id == watched->id) {
        throw InputError(
            fmt::format("{} was renamed to {}; list it once, or give the id of a new repository with the old name",
                        other->config.name, repo.name));
      }
    }
    repos_.push_back(std::move(watched));
  }
}

Outlets Service::OutletsFor(WatchedRepo& repo) {
  return dry_run_ ? DryRunOutlets(repo, forge_, dry_run_) : LiveOutlets(repo, forge_);
}

void Service::Start() {
  // A pass rests as long as it took, up to this, so that a flood of webhooks leaves the handlers their share of CPU.
  constexpr std::chrono::milliseconds kShortestRest(5), kLongestRest(100);
  for (const auto& repo : repos_) {
    PassHost host;
    NIGHTJAR_PERF(host.sink = WritePerfEvent);
    threads_.emplace_back([&watched = *repo, reconciler = std::make_unique<Reconciler>(*repo, OutletsFor(*repo), host),
                           kShortestRest, kLongestRest] {
      while (!watched.Stopping()) {
        const Instant began = InstantNow();
        const Instant next = reconciler->Reconcile(began);
        watched.Sleep(std::clamp(InstantNow() - began, kShortestRest, kLongestRest), next);
      }
    });
  }
}

void Service::Stop() {
  for (const auto& repo : repos_) repo->Stop();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

WatchedRepo* Service::FindRepo(std::string_view name, std::optional<int64_t> forge_id) const {
  WatchedRepo* by_name = nullptr;
  for (const auto& repo : repos_) {
    const auto known_id = repo->Stored().forge_id;
    if (forge_id && known_id == forge_id) return repo.get();
    if ((!forge_id || !known_id) && by_name == nullptr && repo->HasName(name)) by_name = repo.get();
  }
  return by_name;
}

}  // namespace nightjar
