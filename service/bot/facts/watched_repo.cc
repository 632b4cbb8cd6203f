#include "bot/facts/watched_repo.h"

#include <fmt/format.h>

#include <chrono>
#include <functional>
#include <utility>

#include "base/log.h"
#include "base/text.h"

namespace nightjar {

std::filesystem::path MirrorsFolder(const Config& config, int slot) {
  return config.data_dir / (slot == 0 ? "git" : fmt::format("git-{}", slot));
}

std::filesystem::path MirrorPath(const std::filesystem::path& mirrors, const RepoConfig& repo, RepoId id) {
  return repo.mirror.empty() ? mirrors / fmt::format("{}.git", id) : repo.mirror;
}

WatchedRepo::WatchedRepo(const Shared& of, const RepoConfig& settings, Time now)
    : shared(of),
      config(settings),
      stored_(of.store.Repo({settings.name, settings.forge_id}, now)),
      id(stored_.id),
      comment_since(settings.comment_since.value_or(stored_.first_seen)),
      started_at(now),
      mirror(MirrorPath(of.mirrors, settings, id)),
      facts(settings, of.store, id) {}

StoredRepo WatchedRepo::Stored() const {
  const std::lock_guard lock(mutex_);
  return stored_;
}

void WatchedRepo::Identify(int64_t forge_id, const std::string& name) {
  const StoredRepo known = Stored();
  if (known.forge_id == forge_id && known.current_name == name) return;
  shared.store.IdentifyRepo(id, forge_id, name);
  if (Lower(name) != Lower(known.current_name)) {
    Log(LogLevel::kInfo, "repository renamed", {{"repo", config.name}, {"now", name}});
  }
  const std::lock_guard lock(mutex_);
  stored_.forge_id = forge_id;
  stored_.current_name = name;
}

bool WatchedRepo::HasName(std::string_view name) const {
  return Lower(name) == Lower(config.name) || Lower(name) == Lower(Stored().current_name);
}

std::string WatchedRepo::CloneUrl() const {
  return config.clone_url.empty() ? fmt::format("{}/{}.git", shared.config.forge.web_url, Stored().current_name)
                                  : config.clone_url;
}

ReportContext WatchedRepo::ReportContextFor(Assessor& assessor) const {
  Links links{fmt::format("{}/{}", shared.config.forge.web_url, Stored().current_name)};
  if (!shared.config.public_url.empty()) {
    links.dashboard_url = fmt::format("{}/?repo={}&branch={}", shared.config.public_url, config.name,
                                      UrlEncode(assessor.snapshot().branch()));
  }
  ReportContext context{assessor, shared.templates, links, true, config.branches.size() > 1};
  context.takes_runs = config.bisect.has_value();
  return context;
}

RepoHealth WatchedRepo::Health() const {
  const std::lock_guard lock(mutex_);
  return health_;
}

void WatchedRepo::UpdateHealth(const std::function<void(RepoHealth&)>& update) {
  const std::lock_guard lock(mutex_);
  update(health_);
}

void WatchedRepo::Wake() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(woken_, true)) changed_.notify_all();
}

void WatchedRepo::Fetch(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  const int64_t ticket = ++fetches_asked_;
  woken_ = true;
  changed_.notify_all();
  changed_.wait_for(lock, patience, [&] { return fetches_done_ >= ticket || stopping_; });
}

void WatchedRepo::Stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

void WatchedRepo::Sleep(std::chrono::milliseconds at_least, Instant until) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, at_least, [&] { return stopping_.load(); });
  changed_.wait_for(lock, until - InstantNow(), [&] { return woken_ || stopping_; });
  woken_ = false;
}

int64_t WatchedRepo::FetchesAsked() const {
  const std::lock_guard lock(mutex_);
  return fetches_asked_;
}

void WatchedRepo::FetchesDone(int64_t asked) {
  const std::lock_guard lock(mutex_);
  fetches_done_ = asked;
  changed_.notify_all();
}

}  // namespace nightjar
