#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "base/crypto.h"
#include "base/log.h"
#include "base/url.h"
#include "git/faults.h"
#include "git/handle.h"
#include "git/repository.h"
#include "git/timed_stream.h"

namespace nightjar {
namespace {

constexpr std::string_view kHeads = "refs/heads/";

constexpr const char* kTokenUser = "x-access-token";

// What libgit2's options point to.
struct FetchState {
  const FetchOptions& options;
  bool token_sent = false;
  std::string authorization;
  char* header = nullptr;
};

int GiveToken(git_credential** credential, const char* url, const char*, unsigned allowed, void* payload) {
  auto& state = *static_cast<FetchState*>(payload);
  try {
    const bool same_host = IsHttpUrl(url) && ParseUrl(url).origin == ParseUrl(state.options.url).origin;
    // libgit2 asks again after a refusal, and would go on asking.
    if (same_host && !state.token_sent && !state.options.token.empty() &&
        (allowed & GIT_CREDENTIAL_USERPASS_PLAINTEXT)) {
      state.token_sent = true;
      return git_credential_userpass_plaintext_new(credential, kTokenUser, state.options.token.c_str());
    }
  } catch (const std::exception&) {
    // An exception must not pass through libgit2. A URL that does not parse gets no token.
    return GIT_EAUTH;
  }
  return GIT_EAUTH;
}

// libgit2 gives credentials only after a 401, so it would fetch a public repository anonymously, which GitHub
// throttles. A header of our own goes with every request; it would also follow a redirect to any host.
void SendTokenUnasked(FetchState& state, git_fetch_options& fetch) {
  const Url url = ParseUrl(state.options.url);
  const std::string credentials = Base64(url.password.empty() ? fmt::format("{}:{}", kTokenUser, state.options.token)
                                                              : fmt::format("{}:{}", url.user, url.password));
  state.authorization = "Authorization: Basic " + credentials;
  state.header = state.authorization.data();
  state.token_sent = true;
  fetch.custom_headers = {&state.header, 1};
  fetch.follow_redirects = GIT_REMOTE_REDIRECT_NONE;
}

int CheckCancelled(const git_indexer_progress*, void* payload) {
  const auto& cancelled = static_cast<FetchState*>(payload)->options.cancelled;
  return cancelled && cancelled() ? GIT_EUSER : 0;
}

// Only one process writes a mirror, so a lock or half a download that is there before a fetch was left by a crash.
void RemoveLeftovers(const std::filesystem::path& git_dir) {
  std::vector<std::filesystem::path> leftovers = {git_dir / "FETCH_HEAD.lock", git_dir / "packed-refs.lock"};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(git_dir / "refs")) {
    if (entry.path().extension() == ".lock") leftovers.push_back(entry.path());
  }
  for (const auto& entry : std::filesystem::directory_iterator(git_dir / "objects/pack")) {
    const bool download = entry.path().filename().string().starts_with("pack_git2_");
    const bool unindexed =
        entry.path().extension() == ".pack" && !exists(std::filesystem::path(entry.path()).replace_extension(".idx"));
    if (download || unindexed || entry.path().extension() == ".lock") leftovers.push_back(entry.path());
  }
  for (const auto& path : leftovers) std::filesystem::remove(path);
}

git_fetch_options GitOptionsFor(FetchState& state) {
  git_fetch_options fetch;
  git_fetch_options_init(&fetch, GIT_FETCH_OPTIONS_VERSION);
  fetch.callbacks.credentials = GiveToken;
  fetch.callbacks.transfer_progress = CheckCancelled;
  fetch.callbacks.payload = &state;
  fetch.update_fetchhead = 0;
  fetch.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
  if (!state.options.proxy.empty()) {
    fetch.proxy_opts.type = GIT_PROXY_SPECIFIED;
    fetch.proxy_opts.url = state.options.proxy.c_str();
  }
  if (state.options.token_unasked) SendTokenUnasked(state, fetch);
  return fetch;
}

void CheckRemote(int code, const StreamLimits& limits) {
  if (code == GIT_EAUTH) {
    throw std::runtime_error("cannot fetch: the credentials were refused; they need to read contents");
  }
  if (code >= 0) return;
  const std::string error = limits.gave_up.empty() ? LastGitError() : limits.gave_up;
  throw std::runtime_error(Redact("cannot fetch: " + UnsupportedFormatIn(error).value_or(error)));
}

// Connects, and returns the names of the remote's references.
std::set<std::string> ListReferences(git_remote* remote, const git_fetch_options& fetch, const StreamLimits& limits) {
  // libgit2 would call it an unsupported protocol.
  if (const std::string url = git_remote_url(remote); url.starts_with('/') && !std::filesystem::exists(url)) {
    throw std::runtime_error(fmt::format("cannot fetch: there is no folder {}", url));
  }
  const git_remote_connect_options connect{GIT_REMOTE_CONNECT_OPTIONS_VERSION, fetch.callbacks, fetch.proxy_opts,
                                           fetch.follow_redirects, fetch.custom_headers};
  CheckRemote(git_remote_connect_ext(remote, GIT_DIRECTION_FETCH, &connect), limits);
  const git_remote_head** heads = nullptr;
  size_t count = 0;
  CheckRemote(git_remote_ls(&heads, &count, remote), limits);
  std::set<std::string> names;
  for (size_t i = 0; i < count; ++i) names.insert(heads[i]->name);
  return names;
}

std::vector<std::string> BranchesAmong(const std::set<std::string>& references) {
  std::vector<std::string> branches;
  for (const std::string& name : references) {
    if (name.starts_with(kHeads)) branches.push_back(name.substr(kHeads.size()));
  }
  return branches;
}

// A stale "v1" would stand in the way of a new "v1/rc1" for good, and libgit2 prunes only after it has written.
// A tracked branch stays even if the remote has lost it, so that its PRs keep their assessor.
void RemoveStaleReferences(git_repository* repository, const std::set<std::string>& remote,
                           const std::vector<std::string>& tracked) {
  git_strarray names{};
  CheckGit(git_reference_list(&names, repository), "cannot list the references");
  const GitHandle<git_strarray, git_strarray_dispose> owner(&names);
  for (const std::string name : std::span(names.strings, names.count)) {
    const bool wanted =
        name.starts_with(kHeads) ? std::ranges::count(tracked, name.substr(kHeads.size())) > 0 : remote.contains(name);
    if (!wanted) CheckGit(git_reference_remove(repository, name.c_str()), "cannot remove " + name);
  }
}

}  // namespace

std::vector<std::string> Repository::Fetch(const FetchOptions& options) {
  const FaultScope scope(fault_mark_);
  RemoveLeftovers(git_repository_path(repository_.get()));
  StreamLimits limits(options);
  git_remote* made = nullptr;
  git_remote_create_options anonymous;
  git_remote_create_options_init(&anonymous, GIT_REMOTE_CREATE_OPTIONS_VERSION);
  anonymous.repository = repository_.get();
  // The URL is used as given. Searching the configuration for rewrites would also leak on each fetch, in libgit2 1.5.
  anonymous.flags = GIT_REMOTE_CREATE_SKIP_INSTEADOF;
  CheckGit(git_remote_create_with_opts(&made, options.url.c_str(), &anonymous), "bad clone URL");
  const RemoteHandle remote(made);

  std::vector<std::string> refspecs = {"+refs/tags/*:refs/tags/*"};
  for (const std::string& branch : options.branches) {
    refspecs.push_back(fmt::format("+refs/heads/{0}:refs/heads/{0}", branch));
  }
  for (const PrNumber pr : options.pulls) refspecs.push_back(fmt::format("+refs/pull/{0}/head:refs/pull/{0}/head", pr));
  std::vector<char*> pointers;
  pointers.reserve(refspecs.size());
  for (std::string& refspec : refspecs) pointers.push_back(refspec.data());
  const git_strarray wanted{pointers.data(), pointers.size()};

  FetchState state{options};
  const git_fetch_options fetch = GitOptionsFor(state);
  const std::set<std::string> references = ListReferences(made, fetch, limits);
  RemoveStaleReferences(repository_.get(), references, options.branches);
  CheckRemote(git_remote_fetch(made, &wanted, &fetch, nullptr), limits);
  return BranchesAmong(references);
}

std::vector<std::string> Repository::RemoteBranches(const FetchOptions& options) {
  StartLibgit2();
  StreamLimits limits(options);
  git_remote* made = nullptr;
  CheckGit(git_remote_create_detached(&made, options.url.c_str()), "bad clone URL");
  const RemoteHandle remote(made);
  FetchState state{options};
  return BranchesAmong(ListReferences(made, GitOptionsFor(state), limits));
}

}  // namespace nightjar
