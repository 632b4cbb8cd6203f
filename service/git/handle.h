#pragma once

#include <git2.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

// For this folder only: ownership and errors of libgit2.
namespace nightjar {

template <typename T, void (*Free)(T*)>
struct GitFree {
  void operator()(T* object) const { Free(object); }
};

template <typename T, void (*Free)(T*)>
using GitHandle = std::unique_ptr<T, GitFree<T, Free>>;

using CommitHandle = GitHandle<git_commit, git_commit_free>;
using ObjectHandle = GitHandle<git_object, git_object_free>;
using RemoteHandle = GitHandle<git_remote, git_remote_free>;
using TreeHandle = GitHandle<git_tree, git_tree_free>;

// Before any other call; safe to repeat.
void StartLibgit2();

inline std::string LastGitError() {
  const git_error* error = git_error_last();
  return error != nullptr && error->message != nullptr ? error->message : "unknown error";
}

// The reason in a user's words, if libgit2's `error` means a kind of repository that it cannot read.
std::optional<std::string> UnsupportedFormatIn(std::string_view error);

inline void CheckGit(int code, std::string_view action) {
  if (code < 0) throw std::runtime_error(std::string(action) + ": " + LastGitError());
}

inline git_oid ToOid(const std::string& hex) {
  git_oid oid;
  CheckGit(git_oid_fromstr(&oid, hex.c_str()), "not a commit id");
  return oid;
}

inline std::string ToHex(const git_oid& oid) { return git_oid_tostr_s(&oid); }

}  // namespace nightjar
