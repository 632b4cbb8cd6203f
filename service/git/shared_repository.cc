#include "git/shared_repository.h"

namespace nightjar {

void SharedRepository::Use(std::optional<Repository> repository) {
  const std::lock_guard lock(mutex_);
  repository_ = std::move(repository);
}

std::optional<std::string> SharedRepository::Resolve(const std::string& revision) {
  const std::lock_guard lock(mutex_);
  return repository_ ? repository_->Resolve(revision) : std::nullopt;
}

std::optional<Place> SharedRepository::LastContained(const std::string& commit, const CommitLine& line) {
  const std::lock_guard lock(mutex_);
  return repository_ ? repository_->LastContained(commit, line) : std::nullopt;
}

PathList SharedRepository::ChangedPaths(const std::string& from, const std::string& to) {
  constexpr size_t kKeptDiffs = 2048;
  const std::lock_guard lock(mutex_);
  if (const auto found = diffs_.find({from, to}); found != diffs_.end()) return found->second;
  auto paths = repository_ ? repository_->ChangedPaths(from, to) : std::nullopt;
  if (!paths) return nullptr;
  if (diffs_.size() == kKeptDiffs) {
    // The next key is as good as a random one, since keys are hashes.
    const auto next = diffs_.upper_bound({from, to});
    diffs_.erase(next == diffs_.end() ? diffs_.begin() : next);
  }
  return diffs_[{from, to}] = std::make_shared<const std::vector<std::string>>(std::move(*paths));
}

}  // namespace nightjar
