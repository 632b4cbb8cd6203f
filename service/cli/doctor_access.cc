#include "cli/doctor_access.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "bot/publish/policy.h"
#include "report/posts/issue_posts.h"

namespace nightjar {
namespace {

bool Grants(const Permissions& granted, const std::string& name, std::string_view level) {
  const auto has = granted.find(name);
  return has != granted.end() && (level == "read" || has->second != "read");
}

void RequireLabels(RestForge& forge, const RepoConfig& repo) {
  const std::vector<std::string> existing = forge.Labels();
  std::vector<std::string> absent;
  for (const std::string& label : VerdictLabels(repo)) {
    const auto same = [&](const std::string& name) { return Lower(name) == Lower(label); };
    if (std::ranges::none_of(existing, same)) absent.push_back(Quoted(label));
  }
  if (absent.empty()) return;
  throw InputError(
      fmt::format("the App lacks issues:write, which it needs to create the labels {}; or create them by hand",
                  fmt::join(absent, ", ")));
}

std::string ExamineAppPermissions(RestForge& forge, const RepoConfig& repo, const Permissions& granted) {
  Permissions needed = {{"contents", "read"}, {"pull_requests", "write"}};
  if (repo.summary_issue || repo.regression_issues) needed["issues"] = "write";
  if (repo.check) needed["checks"] = "write";
  if (repo.bisect) needed["actions"] = "write";
  std::vector<std::string> lacking;
  for (const auto& [name, level] : needed) {
    if (!Grants(granted, name, level)) lacking.push_back(fmt::format("{}:{}", name, level));
  }
  if (!lacking.empty()) throw InputError(fmt::format("the App lacks {}", fmt::join(lacking, ", ")));
  // Putting a label on a PR takes pull_requests:write, but making a new one takes issues:write.
  if (repo.label && !Grants(granted, "issues", "write")) RequireLabels(forge, repo);
  return "the App has all that this configuration needs";
}

}  // namespace

std::string ExaminePermissions(ForgeClient& client, RestForge& forge, const RepoConfig& repo) {
  if (client.settings().IsApp()) return ExamineAppPermissions(forge, repo, client.AppPermissions(forge.name()));
  const HttpReply reply =
      client.Call(forge.name(), {"GET", fmt::format("/repos/{}/pulls?state=closed&per_page=1", forge.name())});
  // Only a classic token lists its scopes.
  if (!reply.headers.contains("x-oauth-scopes")) {
    return "the token reads PRs; whether it may comment shows only when it does";
  }
  const std::string scopes = reply.Header("x-oauth-scopes");
  for (const std::string_view scope : Split(scopes, ',')) {
    if (Trim(scope) == "repo" || Trim(scope) == "public_repo") {
      return fmt::format("the token has the scope {}", Trim(scope));
    }
  }
  throw InputError("the token has neither the scope repo nor public_repo");
}

std::string ExamineCommands(ForgeClient& client, RestForge& forge, const RepoDescription& described) {
  // An App may always ask, by its permission for metadata.
  if (client.settings().IsApp()) return "the App may look up who has write access";
  // Gitea tells anyone their own permission, so asking for ours would prove nothing.
  if (client.settings().kind == ForgeKind::kGitea && !described.administered) {
    throw InputError("the token's user does not administer the repository, so it may not read who has write access");
  }
  forge.PermissionOf(client.Identity().login);
  return "the token may look up who has write access";
}

std::string ExamineIssues(RestForge& forge, const RepoDescription& described) {
  if (!described.has_issues) throw InputError("the repository's issues are disabled");
  forge.OwnIssues(kIssueMarkerPrefix, Now());
  return "they are enabled, and can be read";
}

std::string ExamineWorkflow(RestForge& forge, const BisectConfig& bisect) {
  const std::string state = forge.WorkflowState(bisect.workflow);
  if (state != "active") throw InputError(fmt::format("{} is {}", bisect.workflow, Quoted(state)));
  return fmt::format("{} is active", bisect.workflow);
}

}  // namespace nightjar
