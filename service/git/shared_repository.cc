#include "git/shared_repository.h"

#include <functional>

#include "base/error.h"

namespace nightjar {
namespace {

// About what a kept diff takes. A reader chooses the commits, and two that are years apart may differ in every file.
size_t BytesOfDiff(const PathList& paths) {
  constexpr size_t kEntryBytes = 320;
  size_t bytes = kEntryBytes + paths->capacity() * sizeof(std::string);
  for (const std::string& path : *paths) bytes += path.capacity();
  return bytes;
}

}  // namespace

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
  const std::lock_guard lock(mutex_);
  if (const auto found = diffs_.find({from, to}); found != diffs_.end()) return found->second;
  auto changed = repository_ ? repository_->ChangedPaths(from, to) : std::nullopt;
  if (!changed) return nullptr;
  PathList paths = std::make_shared<const std::vector<std::string>>(std::move(*changed));
  Keep(from, to, paths);
  return paths;
}

void SharedRepository::Keep(const std::string& from, const std::string& to, const PathList& paths) {
  const size_t bytes = BytesOfDiff(paths);
  if (bytes > most_diff_bytes_ / 2) return;
  while (diff_bytes_ + bytes > most_diff_bytes_) {
    // The next key is as good as a random one, since keys are hashes.
    auto victim = diffs_.upper_bound({from, to});
    if (victim == diffs_.end()) victim = diffs_.begin();
    diff_bytes_ -= BytesOfDiff(victim->second);
    diffs_.erase(victim);
  }
  diffs_[{from, to}] = paths;
  diff_bytes_ += bytes;
}

CloneLookups LookupsIn(const std::shared_ptr<SharedRepository>& repository) {
  const auto last_contained = [repository](const std::string& prefix, const CommitLine& line) -> std::optional<Place> {
    try {
      const std::optional<std::string> commit = repository->Resolve(prefix);
      return commit ? repository->LastContained(*commit, line) : std::nullopt;
    } catch (const InputError&) {
      // An ambiguous prefix names no commit.
      return std::nullopt;
    }
  };
  return {std::bind_front(&SharedRepository::ChangedPaths, repository), last_contained};
}

}  // namespace nightjar
