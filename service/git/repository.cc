#include "git/repository.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "git/faults.h"
#include "git/handle.h"
#include "git/timed_stream.h"

namespace nightjar {

void StartLibgit2() {
  static const bool started = [] {
    CheckGit(git_libgit2_init(), "cannot start libgit2");
    // A walk reads each commit once, so a cache only costs memory. Objects were verified when they were fetched.
    git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_COMMIT, size_t{0});
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    // No hook or filter is ever run, so a clone that another user owns is safe to read.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    const char* extensions[] = {"partialclone", "worktreeconfig"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, std::size(extensions));
    // Otherwise each pack that was ever read keeps a file open.
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_FILE_LIMIT, size_t{128});
    // Each diff that a reader asks for reads more trees. The defaults keep 256 MB of them, and map 8 GB of packs.
    git_libgit2_opts(GIT_OPT_SET_CACHE_MAX_SIZE, ssize_t{8} << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, size_t{16} << 20);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, size_t{128} << 20);
    // A reference must not reach the disk before the pack that it points into.
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    RegisterTimedStream();
    return true;
  }();
  (void)started;
}

std::optional<std::string> UnsupportedFormatIn(std::string_view error) {
  const auto says = [&](std::string_view words) { return error.find(words) != std::string_view::npos; };
  // libgit2 1.5 says the first, and later versions the second.
  if (says("extensions.objectformat") || says("object format")) {
    return "the repository uses SHA-256 object names, and Nightjar reads only those that use SHA-1";
  }
  // All that libgit2 1.5 makes of a server's longer names.
  if (says("error parsing REF pkt-line")) {
    return "the server's references are not SHA-1 names; if the repository uses SHA-256, Nightjar cannot read it";
  }
  if (says("extensions.refstorage")) {
    return "the clone keeps its references in a reftable, which Nightjar cannot read; clone with --ref-format=files";
  }
  return std::nullopt;
}

// What a symbolic reference points at, less `prefix`.
std::optional<std::string> NamedBy(git_repository* repository, const char* reference, std::string_view prefix) {
  git_reference* found = nullptr;
  if (git_reference_lookup(&found, repository, reference) < 0) return std::nullopt;
  const GitHandle<git_reference, git_reference_free> owned(found);
  const char* target = git_reference_symbolic_target(found);
  if (target == nullptr || !std::string_view(target).starts_with(prefix)) return std::nullopt;
  return target + prefix.size();
}

int64_t StepsBackIn(std::string_view revision) {
  constexpr int64_t kMostCounted = std::numeric_limits<int>::max();
  int64_t steps = 0;
  for (size_t at = 0; at < revision.size(); ++at) {
    if (revision[at] != '~' && revision[at] != '^') continue;
    const std::string_view digits = revision.substr(at + 1, revision.find_first_not_of("0123456789", at + 1) - at - 1);
    const bool one = revision[at] == '^' || digits.empty();
    steps += one ? 1 : std::min(ParseInteger(digits).value_or(kMostCounted), kMostCounted);
  }
  return steps;
}

void Repository::Close::operator()(git_repository* repository) const { git_repository_free(repository); }

Repository Repository::Open(const std::filesystem::path& path) {
  StartLibgit2();
  git_repository* opened = nullptr;
  if (git_repository_open_ext(&opened, path.c_str(), path == "." ? 0 : GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr) < 0) {
    const std::string error = LastGitError();
    const auto unsupported = UnsupportedFormatIn(error);
    throw InputError(fmt::format(
        "{}: {}", path.string(),
        unsupported.value_or(fmt::format("not a git clone ({}); name the clone's top folder with --git", error))));
  }
  Repository repository(opened);
  if (git_repository_is_shallow(opened) == 1) {
    throw InputError(
        fmt::format("{0}: the clone is shallow, and ancestry needs the whole history. Run `git -C {0} fetch "
                    "--unshallow`; in GitHub "
                    "Actions, check out with `fetch-depth: 0`",
                    path.string()));
  }
  return repository;
}

Repository Repository::OpenMirror(const std::filesystem::path& path) {
  StartLibgit2();
  git_repository* opened = nullptr;
  if (git_repository_open_ext(&opened, path.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr) < 0) {
    return EmptyMirror(path);
  }
  git_repository_free(opened);
  return Open(path);
}

Repository Repository::EmptyMirror(const std::filesystem::path& path) {
  StartLibgit2();
  // Both happen beside its place, so that a crash leaves no half of a repository there.
  const std::filesystem::path aside = path.string() + ".new";
  std::filesystem::remove_all(aside);
  if (std::filesystem::exists(path)) std::filesystem::rename(path, aside);
  std::filesystem::remove_all(aside);
  git_repository* made = nullptr;
  CheckGit(git_repository_init(&made, aside.c_str(), 1), "cannot make a mirror");
  git_repository_free(made);
  std::filesystem::rename(aside, path);
  return Open(path);
}

void Repository::TrustCaFile(const std::string& path) {
  StartLibgit2();
  CheckGit(git_libgit2_opts(GIT_OPT_SET_SSL_CERT_LOCATIONS, path.c_str(), nullptr), "cannot load the CA file");
}

std::string Repository::HeadBranch() const {
  return NamedBy(repository_.get(), "HEAD", "refs/heads/").value_or("HEAD");
}

std::optional<std::string> Repository::OriginDefaultBranch() const {
  return NamedBy(repository_.get(), "refs/remotes/origin/HEAD", "refs/remotes/origin/");
}

std::filesystem::path Repository::Folder() const {
  const char* tree = git_repository_workdir(repository_.get());
  return std::filesystem::path(tree != nullptr ? tree : git_repository_path(repository_.get())).parent_path();
}

std::optional<std::string> Repository::BranchTip(const std::string& branch) const {
  for (const char* prefix : {"refs/heads/", "refs/remotes/origin/", ""}) {
    if (auto tip = Resolve(prefix + branch)) return tip;
  }
  return std::nullopt;
}

std::optional<std::string> Repository::Resolve(const std::string& revision) const {
  // Searches such as ":/text" can read the whole history, and revisions also come from the network.
  if (revision.find_first_of(":{") != std::string::npos) return std::nullopt;
  const FaultScope scope(fault_mark_);
  git_object* found = nullptr;
  const int code = git_revparse_single(&found, repository_.get(), (revision + "^{commit}").c_str());
  const ObjectHandle object(found);
  if (code == GIT_EAMBIGUOUS) {
    throw InputError(fmt::format("the prefix {} is ambiguous; give more digits", Quoted(revision)));
  }
  return code < 0 ? std::nullopt : std::optional(ToHex(*git_object_id(found)));
}

std::optional<std::string> Repository::OriginUrl() const {
  git_config* found = nullptr;
  CheckGit(git_repository_config_snapshot(&found, repository_.get()), "cannot read the clone's configuration");
  const GitHandle<git_config, git_config_free> config(found);
  const char* url = nullptr;
  return git_config_get_string(&url, found, "remote.origin.url") < 0 ? std::nullopt : std::optional<std::string>(url);
}

}  // namespace nightjar
