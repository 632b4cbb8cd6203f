#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/error.h"
#include "formats/text/read_options.h"
#include "model/results.h"

namespace nightjar {

// Keeps apart benchmarks of one name in two programs or suites. A name that only one of them uses stays as it is, so
// that it matches files that do not name the scope. Note every name first.
class NameScopes {
 public:
  explicit NameScopes(const ReadOptions& options) : options_(options) {}

  // `scope` must outlive this.
  void Note(std::string_view scope, std::string_view name) {
    auto& only_scope = only_scopes_.try_emplace(std::string(name), scope).first->second;
    if (only_scope != scope) only_scope.reset();
    if (only_scopes_.size() > options_.max_series) {
      throw LimitError(fmt::format("{}: more than {} series", options_.name, options_.max_series));
    }
  }

  std::string Scenario(std::string_view scope, std::string_view name) const {
    const std::string plain(name);
    return scope.empty() || name.empty() || only_scopes_.at(plain) ? plain : fmt::format("{}/{}", scope, name);
  }

 private:
  const ReadOptions& options_;
  std::unordered_map<std::string, std::optional<std::string_view>> only_scopes_;
};

}  // namespace nightjar
