// Reading the files of a commit.

#include <fmt/format.h>

#include "base/error.h"
#include "git/faults.h"
#include "git/handle.h"
#include "git/repository.h"

namespace nightjar {
namespace {

constexpr const char* kLacksContent = "the clone lacks its content, as a partial one does";

TreeHandle TreeOfCommit(git_repository* repository, const std::string& commit) {
  const git_oid commit_id = ToOid(commit);
  git_commit* found = nullptr;
  CheckGit(git_commit_lookup(&found, repository, &commit_id), "cannot read a commit");
  const CommitHandle owned_commit(found);
  git_tree* tree = nullptr;
  CheckGit(git_commit_tree(&tree, found), "cannot read a commit's tree");
  return TreeHandle(tree);
}

std::string ContentOfBlob(git_repository* repository, const git_oid& id) {
  git_blob* blob = nullptr;
  const int code = git_blob_lookup(&blob, repository, &id);
  if (code == GIT_ENOTFOUND) throw InputError(kLacksContent);
  CheckGit(code, "cannot read it");
  const GitHandle<git_blob, git_blob_free> owned(blob);
  return {static_cast<const char*>(git_blob_rawcontent(blob)), static_cast<size_t>(git_blob_rawsize(blob))};
}

git_oid BlobAt(git_repository* repository, const std::string& commit, const std::string& path) {
  const TreeHandle tree = TreeOfCommit(repository, commit);
  git_tree_entry* entry = nullptr;
  const int code = git_tree_entry_bypath(&entry, tree.get(), path.c_str());
  if (code == GIT_ENOTFOUND) throw InputError("there is no such file");
  CheckGit(code, "cannot read a folder");
  const GitHandle<git_tree_entry, git_tree_entry_free> owned_entry(entry);
  const git_filemode_t mode = git_tree_entry_filemode(entry);
  if (mode != GIT_FILEMODE_BLOB && mode != GIT_FILEMODE_BLOB_EXECUTABLE) {
    throw InputError("it is a link, a folder or a submodule, and must be a plain file");
  }
  return *git_tree_entry_id(entry);
}

// Reads only the object's header, so that a huge file is never loaded.
size_t SizeOfBlob(git_repository* repository, const git_oid& id) {
  git_odb* objects = nullptr;
  CheckGit(git_repository_odb(&objects, repository), "cannot open the objects");
  const GitHandle<git_odb, git_odb_free> owned(objects);
  size_t size = 0;
  git_object_t type = GIT_OBJECT_INVALID;
  const int code = git_odb_read_header(&size, &type, objects, &id);
  if (code == GIT_ENOTFOUND) throw InputError(kLacksContent);
  CheckGit(code, "cannot read it");
  return size;
}

}  // namespace

std::map<std::string, std::function<std::string()>> Repository::FilesAt(const std::string& commit) const {
  using Blobs = std::map<std::string, git_oid>;
  const auto visit = [](const char* folder, const git_tree_entry* entry, void* found) {
    if (git_tree_entry_filemode(entry) == GIT_FILEMODE_BLOB) {
      static_cast<Blobs*>(found)->emplace(std::string(folder) + git_tree_entry_name(entry), *git_tree_entry_id(entry));
    }
    return 0;
  };
  Blobs blobs;
  CheckGit(git_tree_walk(TreeOfCommit(repository_.get(), commit).get(), GIT_TREEWALK_PRE, visit, &blobs),
           "cannot list a commit's files");
  std::map<std::string, std::function<std::string()>> files;
  for (const auto& blob : blobs) {
    files[blob.first] = [repository = repository_.get(), id = blob.second] { return ContentOfBlob(repository, id); };
  }
  return files;
}

std::string Repository::FileAt(const std::string& commit, const std::string& path, size_t max_bytes) const {
  const FaultScope scope(fault_mark_);
  try {
    const git_oid id = BlobAt(repository_.get(), commit, path);
    const size_t size = SizeOfBlob(repository_.get(), id);
    if (size > max_bytes) throw InputError(fmt::format("it has {} bytes, and may have {} at most", size, max_bytes));
    return ContentOfBlob(repository_.get(), id);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace nightjar
