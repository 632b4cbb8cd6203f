#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "git/repository.h"

namespace nightjar {

// The lookups in a clone that answering a question may need. Thread-safe: each holds a lock for its own length only.
// While it has no clone, they find nothing.
class SharedRepository {
 public:
  static constexpr size_t kUsualDiffBytes = 8 << 20;

  explicit SharedRepository(size_t most_diff_bytes = kUsualDiffBytes) : most_diff_bytes_(most_diff_bytes) {}

  void Use(std::optional<Repository> repository);

  std::optional<std::string> Resolve(const std::string& revision);
  std::optional<Place> LastContained(const std::string& commit, const CommitLine& line);
  // Remembers recent answers, up to `most_diff_bytes`. They cannot go out of date: commits never change.
  PathList ChangedPaths(const std::string& from, const std::string& to);

 private:
  void Keep(const std::string& from, const std::string& to, const PathList& paths);

  const size_t most_diff_bytes_;
  std::mutex mutex_;
  std::optional<Repository> repository_;
  std::map<std::pair<std::string, std::string>, PathList> diffs_;
  size_t diff_bytes_ = 0;
};

// They keep the repository alive.
CloneLookups LookupsIn(const std::shared_ptr<SharedRepository>& repository);

}  // namespace nightjar
