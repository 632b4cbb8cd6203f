#include "ci/job_clone.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

// The helper reads the token from the environment, so that it stands on no command line.
std::string TokenHelperFor(const std::string& server_url) {
  return fmt::format(
      R"(credential.{}.helper=!f() {{ echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }}; f)", server_url);
}

GitCommand AtTopOf(const std::string& folder, const std::string& server_url) {
  const GitOutcome top = GitCommand(folder).Try({"rev-parse", "--absolute-git-dir"});
  if (!top.ok) {
    throw InputError(fmt::format(
        "{}: not a git clone; check the repository out first, or name the clone with --git ({})", folder, top.error));
  }
  const GitOutcome tree = GitCommand(folder).Try({"rev-parse", "--show-toplevel"});
  return {Trim(tree.ok ? tree.out : top.out), {TokenHelperFor(server_url)}};
}

std::vector<std::string> FetchArguments() {
  return {"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "origin"};
}

}  // namespace

JobClone::JobClone(const std::string& folder, const std::string& server_url) : git_(AtTopOf(folder, server_url)) {}

std::optional<std::string> JobClone::Resolve(const std::string& revision) const {
  const GitOutcome found = git_.Try({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return found.ok ? std::optional(std::string(Trim(found.out))) : std::nullopt;
}

std::vector<std::string> JobClone::ParentsOf(const std::string& commit) const {
  constexpr std::string_view kParent = "parent ";
  const std::string text = git_.Run({"cat-file", "commit", commit});
  std::vector<std::string> parents;
  for (const std::string_view line : Split(std::string_view(text).substr(0, text.find("\n\n")), '\n')) {
    if (line.starts_with(kParent)) parents.emplace_back(line.substr(kParent.size()));
  }
  return parents;
}

std::string JobClone::HeadBranch() const {
  return std::string(Trim(git_.Try({"symbolic-ref", "--quiet", "--short", "HEAD"}).out));
}

std::string JobClone::AskDefaultBranch() const {
  constexpr std::string_view kNamed = "ref: refs/heads/";
  const std::string listed = git_.Run({"ls-remote", "--symref", "origin", "HEAD"});
  return listed.starts_with(kNamed) ? listed.substr(kNamed.size(), listed.find('\t') - kNamed.size()) : "";
}

void JobClone::Fetch(const std::vector<std::string>& branches, const std::vector<PrNumber>& pulls) const {
  std::vector<std::string> arguments = FetchArguments();
  const bool shallow = git_.Run({"rev-parse", "--is-shallow-repository"}) == "true";
  if (shallow) arguments.insert(arguments.begin() + 1, "--unshallow");
  for (const std::string& branch : branches) {
    arguments.push_back(fmt::format("+refs/heads/{0}:refs/remotes/origin/{0}", branch));
  }
  // With a star, a head that origin lacks is no error.
  for (const PrNumber pr : pulls) {
    arguments.push_back(fmt::format("+refs/pull/{0}/head*:refs/nightjar/pull/{0}/head*", pr));
  }
  const GitOutcome fetched = git_.Try(arguments);
  if (fetched.ok) return;
  throw std::runtime_error(fmt::format(
      "cannot fetch from origin: {}{}", fetched.error,
      shallow ? ". The checkout is shallow, and ancestry needs the whole history: check out with `fetch-depth: 0`"
              : ""));
}

std::optional<std::string> JobClone::FetchWhole(const std::string& branch) const {
  std::vector<std::string> arguments = FetchArguments();
  // A partial clone may have the commits already, and would then not ask for their files.
  if (git_.Try({"config", "remote.origin.partialclonefilter"}).ok) {
    arguments.insert(arguments.begin() + 1, {"--refetch", "--no-filter"});
  }
  arguments.push_back(fmt::format("+refs/heads/{0}:refs/remotes/origin/{0}", branch));
  const GitOutcome fetched = git_.Try(arguments);
  if (fetched.ok) return Resolve("refs/remotes/origin/" + branch);
  const GitOutcome listed = git_.Try({"ls-remote", "origin", "refs/heads/" + branch});
  if (listed.ok && listed.out.empty()) return std::nullopt;
  // Another job may just have made it.
  git_.Run(arguments);
  return Resolve("refs/remotes/origin/" + branch);
}

}  // namespace nightjar
