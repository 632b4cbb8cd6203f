#include "ci/branch_store.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr const char* kJobBranches = "job branches";
constexpr const char* kJobRules = "job rules";
constexpr const char* kJobRulesPath = "job rules path";
constexpr const char* kJobCommentSince = "job comment since";

}  // namespace

JobSettings ReadJobSettings(Store& store, RepoId repo) {
  JobSettings settings{.rules = store.State(repo, kJobRules),
                       .rules_path = store.State(repo, kJobRulesPath),
                       .comment_since = ParseIsoTime(store.State(repo, kJobCommentSince))};
  const std::string branches = store.State(repo, kJobBranches);
  for (const std::string_view branch : Split(branches, ' ')) {
    if (!branch.empty()) settings.branches.emplace_back(branch);
  }
  return settings;
}

void KeepJobSettings(Store& store, RepoId repo, const JobSettings& settings) {
  const auto keep = [&](const char* key, const std::string& value) {
    if (store.State(repo, key) != value) store.SetState(repo, key, value);
  };
  keep(kJobBranches, fmt::format("{}", fmt::join(settings.branches, " ")));
  keep(kJobRules, settings.rules);
  keep(kJobRulesPath, settings.rules_path);
  keep(kJobCommentSince, settings.comment_since ? FormatTime(*settings.comment_since) : "");
}

std::optional<std::string> FindDataBranch(const Repository& clone, const std::string& name) {
  const std::optional<std::string> of_origin = clone.Resolve("refs/remotes/origin/" + name);
  return of_origin ? of_origin : clone.Resolve("refs/heads/" + name);
}

BranchStore::BranchStore(const Repository& clone, const std::optional<std::string>& commit,
                         const std::string& repo_name)
    : store_((folder_.path() / "nightjar.db").string()), repo_(store_.Repo({repo_name}, 0).id) {
  if (!commit) return;
  ArchiveFiles files = clone.FilesAt(*commit);
  for (auto& file : files) {
    paths_.insert(paths_.end(), file.first);
    if (!file.first.starts_with("state/")) continue;
    file.second = [this, path = file.first, read = file.second] { return state_[path].emplace(read()); };
  }
  // Its first commit has this file. Without the test, a slip could have jobs commit to a branch of code.
  if (!paths_.contains("state/state.jsonl")) {
    throw InputError(
        fmt::format("the data branch, at {}, is not one that Nightjar made; name another with --data-branch",
                    ShortCommit(*commit)));
  }
  try {
    ImportArchive(store_, repo_, files);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the data branch, at {}: {}", ShortCommit(*commit), error.what()));
  }
}

ArchiveChanges BranchStore::StateChanges() {
  ArchiveChanges changes{.written = ExportState(store_, repo_)};
  for (const auto& [path, text] : changes.written) {
    if (state_[path] != text) state_[path].reset();
  }
  for (auto& [path, read] : state_) {
    if (!changes.written.contains(path)) {
      changes.deleted.insert(path);
      read.reset();
    }
    if (read) changes.written.erase(path);
  }
  return changes;
}

}  // namespace nightjar
