#pragma once

#include <map>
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
  void Use(std::optional<Repository> repository);

  std::optional<std::string> Resolve(const std::string& revision);
  std::optional<Place> LastContained(const std::string& commit, const CommitLine& line);
  // Remembers recent answers, which cannot go out of date: commits never change.
  PathList ChangedPaths(const std::string& from, const std::string& to);

 private:
  std::mutex mutex_;
  std::optional<Repository> repository_;
  std::map<std::pair<std::string, std::string>, PathList> diffs_;
};

}  // namespace nightjar
