#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace nightjar {

struct GitOutcome {
  bool ok = false;
  std::string out;
  std::string error;  // On one line, without secrets.
};

// The git program, in one clone. It is for what libgit2 cannot do: deepening a shallow clone, and signing in the way
// that a CI job's checkout has set up.
class GitCommand {
 public:
  // `settings` are "KEY=VALUE", as for `git -c`.
  GitCommand(std::filesystem::path folder, std::vector<std::string> settings = {});

  // Throws InputError if git cannot be started.
  GitOutcome Try(const std::vector<std::string>& arguments, std::string_view input = {}) const;
  // Returns the output, trimmed. Throws if git fails.
  std::string Run(const std::vector<std::string>& arguments, std::string_view input = {}) const;

  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
  std::vector<std::string> settings_;
};

}  // namespace nightjar
