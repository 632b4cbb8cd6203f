#pragma once

// git: clones, through libgit2. It fetches a mirror, walks a branch's first-parent line, lists the paths that differ
// between commits, reads a file of a commit, and finds damage before that can crash a reader.

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/commit_line.h"

struct git_repository;

namespace nightjar {

struct FetchOptions {
  std::string url;
  std::vector<std::string> branches;
  std::string token;  // Sent only over HTTP(S), and only to the host and port of `url`.
  // Send it with every request. Otherwise only a server that asks gets it, and a public repository does not ask.
  bool token_unasked = false;
  std::string proxy;
  std::vector<PrNumber> pulls;                 // Whose heads are wanted too.
  std::function<bool()> cancelled;             // Asked several times a second.
  std::chrono::milliseconds timeout{120'000};  // How long the server may be silent.
};

// How many commits Resolve walks for the "~" and "^" of a revision, such as 4 for "v1~3^2".
int64_t StepsBackIn(std::string_view revision);

// A clone, bare or not. One thread at a time; several may open the same folder.
class Repository {
 public:
  // Throws InputError, saying what to do, for a folder that is no clone, or a kind that libgit2 cannot read.
  static Repository Open(const std::filesystem::path& path);
  // Opens a bare mirror, making an empty one in place of none, or of one that cannot be opened.
  static Repository OpenMirror(const std::filesystem::path& path);
  // Deletes what is at `path`, and opens an empty mirror there. Others that had it open must open it again.
  static Repository EmptyMirror(const std::filesystem::path& path);
  // For every repository of the process, as libgit2 has it.
  static void TrustCaFile(const std::string& path);

  // Names the file that is made if reading this repository crashes the process; see git/faults.h.
  void MarkFaultsIn(const std::filesystem::path& file) { fault_mark_ = file; }

  // The branch that HEAD names; "HEAD" if it is detached.
  std::string HeadBranch() const;
  // A local branch, else origin's of that name, else any revision.
  std::optional<std::string> BranchTip(const std::string& branch) const;
  // The commit that a tag, branch or prefix names. Throws InputError if a prefix is ambiguous.
  std::optional<std::string> Resolve(const std::string& revision) const;
  std::optional<std::string> OriginUrl() const;
  // The branch that origin's HEAD named at the time of cloning.
  std::optional<std::string> OriginDefaultBranch() const;
  // The top of the working tree, or the bare clone itself.
  std::filesystem::path Folder() const;

  // What takes `known` to `tip`. Follows parents only, because commit dates can be anything.
  LineUpdate Walk(const std::string& tip, const CommitLine& known) const;
  // The place of the last commit of `line` that `commit` contains. Empty if they share no history.
  std::optional<Place> LastContained(const std::string& commit, const CommitLine& line) const;
  // Empty if the clone lacks a tree, as a partial one does.
  std::optional<std::vector<std::string>> ChangedPaths(const std::string& from, const std::string& to) const;
  // `path` starts at the top of the tree. Throws InputError, naming it, unless it is a plain file within `max_bytes`.
  std::string FileAt(const std::string& commit, const std::string& path, size_t max_bytes) const;
  // By path, a function that reads each plain file of a commit. Those must not outlive this object.
  std::map<std::string, std::function<std::string()>> FilesAt(const std::string& commit) const;

  // Forces the branches, and the tags, to what the remote has. A failure throws and moves no branch.
  // Returns the remote's branches.
  std::vector<std::string> Fetch(const FetchOptions& options);
  // The branches that the remote has. Fetches nothing.
  static std::vector<std::string> RemoteBranches(const FetchOptions& options);
  // A pack that is cut short or whose index is damaged. Maps neither into memory, so it cannot crash.
  std::optional<std::filesystem::path> FindDamagedPack() const;
  // False if a pack is damaged or lost, or a reference leads nowhere, as a crash or a full disk can leave it.
  bool IsSound() const;
  // Each fetch adds a pack. If there are many, joins them and returns true; opening the folder again then frees the
  // old.
  bool JoinSmallPacks();

 private:
  struct Close {
    void operator()(git_repository* repository) const;
  };

  explicit Repository(git_repository* repository) : repository_(repository) {}

  std::unique_ptr<git_repository, Close> repository_;
  std::string fault_mark_;
};

}  // namespace nightjar
