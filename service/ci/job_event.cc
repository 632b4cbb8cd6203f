#include "ci/job_event.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/file.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/url.h"
#include "forge/forge.h"
#include "forge/payloads.h"
#include "formats/json/json_reader.h"

namespace nightjar {
namespace {

std::string Variable(const char* name, std::string_view otherwise = "") {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : otherwise);
}

ForgeSettings ForgeOfJob() {
  ForgeSettings forge;
  // A call must end well within what is left of the data branch's lease.
  forge.network.timeout = std::chrono::seconds(20);
  forge.api_url = Variable("GITHUB_API_URL", kGitHubApi);
  forge.web_url = Variable("GITHUB_SERVER_URL", "https://github.com");
  ParseUrl(forge.api_url);
  forge.token = ReadSecret("GITHUB_TOKEN");
  if (forge.token.empty()) {
    throw InputError("GITHUB_TOKEN is not set; give the step `env: GITHUB_TOKEN: ${{ github.token }}`");
  }
  if (forge.api_url.ends_with("/api/v1")) forge.kind = ForgeKind::kGitea;
  if (forge.api_url == kGitHubApi) {
    forge.writes_per_hour = kGitHubWritesPerHour;
  } else {
    forge.write_interval = {};
  }
  // A job's own token cannot ask who it is. A person's can.
  const bool personal = forge.token.starts_with("ghp_") || forge.token.starts_with("github_pat_");
  if (forge.kind == ForgeKind::kGitHub && !personal) forge.login = "github-actions[bot]";
  return forge;
}

void ReadPullEvent(const nlohmann::json& payload, JobEvent& event) {
  if (!event.facts.pull) throw InputError(fmt::format("GITHUB_EVENT_PATH: the {} event describes no PR", event.name));
  const ForgePull& pull = *event.facts.pull;
  if (pull.Merged()) {
    event.branch = pull.base;
    return;
  }
  event.of_pull = true;
  event.pr = pull.number;
  event.head_commit = pull.head_commit;
  event.branch = pull.head_branch;
  const nlohmann::json& origin = At(payload, "/pull_request/head/repo");
  // A fork that has been deleted is null. Dependabot's branches get a fork's token.
  event.from_fork = (At(payload, "/pull_request/head").contains("repo") &&
                     Lower(TextAt(origin, "/full_name")) != Lower(event.repository)) ||
                    Variable("GITHUB_ACTOR") == "dependabot[bot]";
}

void ReadWorkflowRunEvent(const nlohmann::json& run, JobEvent& event) {
  event.head_commit = CommitIdAt(run, "/head_sha");
  if (event.head_commit.empty()) throw InputError("GITHUB_EVENT_PATH: the workflow_run event names no commit");
  event.branch = TextAt(run, "/head_branch");
  event.of_pull = TextAt(run, "/event").starts_with("pull_request");
  const std::string origin = TextAt(run, "/head_repository/full_name");
  event.from_fork = origin.empty() ? event.of_pull : Lower(origin) != Lower(event.repository);
  event.of_pull = event.of_pull || event.from_fork;
  // For a fork, the list holds PRs into the fork, if any.
  const nlohmann::json& pulls = At(run, "/pull_requests");
  if (event.of_pull && !event.from_fork && pulls.is_array() && !pulls.empty()) {
    event.pr = PrNumber::IfAny(PositiveInt(IntegerAt(pulls.front(), "/number")));
  }
  if (const auto id = IntegerAt(run, "/id")) event.run_id = std::to_string(*id);
}

void ReadDispatchEvent(const nlohmann::json& inputs, JobEvent& event) {
  if (const std::string branch = TextAt(inputs, "/branch"); !branch.empty()) event.branch = branch;
  event.pr = LeadingPullNumber(TextAt(inputs, "/pr"));
  event.of_pull = event.pr.has_value();
}

}  // namespace

JobEvent ReadJobEvent() {
  constexpr std::string_view kHeads = "refs/heads/";
  JobEvent event{.name = Variable("GITHUB_EVENT_NAME"), .repository = Variable("GITHUB_REPOSITORY")};
  if (!IsRepoName(event.repository)) {
    throw InputError(
        "GITHUB_REPOSITORY is not set to OWNER/NAME. This command is for a CI job; elsewhere, ask `nightjar verdict`");
  }
  event.forge = ForgeOfJob();
  event.run_id = Variable("GITHUB_RUN_ID");
  event.summary_file = Variable("GITHUB_STEP_SUMMARY");
  if (const std::string ref = Variable("GITHUB_REF"); ref.starts_with(kHeads)) event.branch = ref.substr(kHeads.size());

  const std::string path = Variable("GITHUB_EVENT_PATH");
  const std::string text = path.empty() ? "{}" : ReadFile(path);
  const nlohmann::json payload = ParseJson(text, "GITHUB_EVENT_PATH");
  event.default_branch = TextAt(payload, "/repository/default_branch");
  const bool on_pull = event.name == "pull_request" || event.name == "pull_request_target";
  // An event's file is its webhook's payload.
  event.facts = ReadWebhook({.event = on_pull ? "pull_request" : event.name, .body = text});
  if (on_pull) ReadPullEvent(payload, event);
  if (event.name == "workflow_run") ReadWorkflowRunEvent(At(payload, "/workflow_run"), event);
  if (event.name == "workflow_dispatch") ReadDispatchEvent(At(payload, "/inputs"), event);
  return event;
}

RunDefaults PlaceResults(const JobEvent& event, const JobClone& clone, RunDefaults given) {
  if (!given.pr) given.pr = event.pr;
  // A job may have checked out another branch than the one that it runs for.
  if (given.branch.empty() && given.commit.empty() && event.head_commit.empty() && !given.pr) {
    given.branch = clone.HeadBranch();
  }
  if (given.branch.empty() && (event.name != "workflow_dispatch" || !given.pr)) given.branch = event.branch;
  if (!given.commit.empty()) return given;
  if (event.name == "workflow_run") {
    given.commit = event.head_commit;
    return given;
  }
  // GITHUB_SHA is only what started the workflow. The clone knows what was built.
  given.commit = clone.Resolve("HEAD").value_or("");
  if (event.head_commit.empty() || given.commit == event.head_commit) return given;
  // By default a PR's job checks out a trial merge of its head.
  const std::vector<std::string> parents =
      given.commit.empty() ? std::vector<std::string>() : clone.ParentsOf(given.commit);
  if (parents.size() != 2 || parents.back() != event.head_commit) {
    throw InputError(fmt::format(
        "the clone is at {}, which is neither the head of PR {} nor a merge of it; say with --commit what was measured",
        ShortCommit(given.commit), event.pr.value_or(PrNumber())));
  }
  given.commit = event.head_commit;
  return given;
}

}  // namespace nightjar
