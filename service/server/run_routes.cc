// Stored runs: their list, and their retraction.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/markdown.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "server/routes.h"

namespace nightjar {
namespace {

// From "commit", "run", "pr", "token" and "id".
RunFilter RunFilterOf(const Query& fields, const WatchedRepo& repo) {
  RunFilter filter{.commit = Lower(fields.Text("commit")),
                   .name = OneLine(fields.Text("run")),
                   .pr = fields.Pull("pr"),
                   .digest = OneLine(fields.Text("id"))};
  if (!filter.commit.empty() && !IsCommitPrefix(filter.commit)) {
    throw InputError("commit: must be 7 or more hexadecimal digits");
  }
  if (const std::string token = fields.Text("token"); !token.empty()) {
    if (token != "pr" && token != "write") throw InputError(fmt::format("token: {} is not pr or write", Quoted(token)));
    filter.untrusted = token == "pr";
  }
  // Not the latest facts: a damaged run keeps those from loading until it is retracted.
  const auto facts = repo.facts.Current();
  const PlacedPull* pull = filter.pr ? facts->Branch("").snapshot->pulls().Find(*filter.pr) : nullptr;
  // A fork's branch may well have the name of a tracked one.
  if (pull != nullptr && IsPrRun(repo.config, {.branch = pull->head_branch})) {
    filter.branch_of_pr = pull->head_branch;
    filter.heads_of_pr = pull->former_heads;
    filter.heads_of_pr.push_back(pull->head_commit);
  }
  return filter;
}

Response SetRetracted(const RepoRequest& request, bool retracted) {
  const Query fields = FieldsOf(request.http, {"commit", "run", "pr", "token", "id", "who", "why"});
  const RunFilter filter = RunFilterOf(fields, request.repo);
  if (filter.commit.empty() && !filter.pr && filter.digest.empty()) {
    throw InputError("commit is needed: 7 or more hexadecimal digits; or else pr, or a run's id");
  }
  if (request.repo.shared.store.SetRetracted(request.repo.id, filter, retracted, StampOf(fields)) == 0) {
    const std::string subject = filter.pr               ? fmt::format("PR {}", *filter.pr)
                                : filter.commit.empty() ? "the repository"
                                                        : std::string(ShortCommit(filter.commit));
    throw NotFoundError(
        fmt::format("{} has no such run{}", subject,
                    retracted ? " in force; runs?commit= and runs?pr= list them" : " that is retracted"));
  }
  return Done(request, 200, retracted ? "retracted" : "restored");
}

std::string_view StandingOfListed(const ListedRun& listed, const Snapshot& snapshot, bool is_pr_run) {
  if (listed.retracted) return "retracted";
  const Run& run = listed.run;
  const RunStanding standing = is_pr_run ? snapshot.pr_runs().StandingOf(run) : RunStanding::kCounts;
  // The PR may have become known since the run was last looked at.
  return Name(run.pr && IsUnconfirmed(standing) ? StandingIn(snapshot.pulls().Find(*run.pr), run) : standing);
}

void WriteListedRun(JsonWriter& json, const ListedRun& listed, const Snapshot& snapshot, const RepoConfig& config) {
  const auto time = [](std::optional<Time> at) { return at ? std::optional(FormatTime(*at)) : std::nullopt; };
  const Run& run = listed.run;
  const bool is_pr_run = IsPrRun(config, run);
  json.BeginObject().Field("id", run.digest).Field("commit", run.commit).Field("run", run.id);
  json.Field("pr", run.pr).Field("branch", IfKnown(run.branch)).Field("nightly", !is_pr_run);
  json.Field("time", time(run.time));
  json.Field("received_at", time(run.received_at == 0 ? std::nullopt : std::optional(run.received_at)));
  json.Field("testbed", run.testbed).Field("machine", IfKnown(run.machine)).Field("samples", listed.samples);
  json.Field("token", std::string_view(run.untrusted ? "pr" : "write"));
  json.Field("standing", StandingOfListed(listed, snapshot, is_pr_run)).EndObject();
}

}  // namespace

Response GetRuns(const RepoRequest& request) {
  constexpr int kRunsOnPage = 100;
  RefuseUnknownParameters(request.http, {"commit", "run", "pr", "token", "id", "page", "per_page"});
  const Query query{request.http.query};
  const int64_t per_page = query.Integer("per_page", 1, 1000).value_or(kRunsOnPage);
  const int64_t skip = (query.Integer("page", 1, 1'000'000).value_or(1) - 1) * per_page;
  WatchedRepo& repo = request.repo;
  repo.facts.Latest();
  const RunPage page = repo.shared.store.ListRuns(repo.id, RunFilterOf(query, repo), skip, per_page);
  // Taken again, so that it has every run of the page.
  const auto facts = repo.facts.Latest();
  Response response;
  const int64_t last_page = std::max<int64_t>(1, (page.total + per_page - 1) / per_page);
  AddPageLinks(repo.shared.config, request.http, static_cast<int>(last_page), response);
  JsonWriter json(response.body);
  json.BeginObject().Array("runs", page.runs, [&](const ListedRun& listed) {
    WriteListedRun(json, listed, *facts->Branch("").snapshot, repo.config);
  });
  json.EndObject();
  return response;
}

Response PostRetraction(const RepoRequest& request) { return SetRetracted(request, true); }
Response PostRestoration(const RepoRequest& request) { return SetRetracted(request, false); }

}  // namespace nightjar
