#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/embedded.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "server/routes.h"

namespace nightjar {
namespace {

void WriteRepo(JsonWriter& json, const WatchedRepo& repo, bool with_errors) {
  const RepoHealth health = repo.Health();
  const auto when = [](std::optional<Time> time) { return time ? std::optional(FormatTime(*time)) : std::nullopt; };
  json.BeginObject().Field("name", repo.config.name).Field("branches", repo.config.branches);
  json.Field("url", fmt::format("{}/{}", repo.shared.config.forge.web_url, repo.Stored().current_name));
  json.Field("forge", repo.shared.config.forge.kind == ForgeKind::kGitea ? "gitea" : "github");
  const auto facts = repo.facts.Current();
  json.Field("rules", facts->rules().name).Field("rules_hash", facts->rules().hash);
  json.Field("comment_since", FormatTime(repo.comment_since))
      .Field("loaded", health.loaded)
      .Field("publishing", health.publishing);
  json.Field("polled_at", when(health.polled_at))
      .Field("fetched_at", when(health.fetched_at))
      .Field("waiting", health.waiting);
  json.Key("busy");
  if (const Time seconds = health.busy ? SecondsOf(InstantNow()) - SecondsOf(health.busy->since) : 0; seconds > 1) {
    json.BeginObject().Field("stage", health.busy->stage).Field("seconds", seconds).EndObject();
  } else {
    json.Null();
  }
  json.Array("errors", health.errors, [&](const auto& error) {
    // A message may name hosts and paths, which the readers of a public repository need not know.
    json.BeginObject().Field("stage", error.first).Field("message", with_errors ? error.second : "failing").EndObject();
  });
  json.EndObject();
}

bool SeesErrors(const Request& request, const WatchedRepo& repo) {
  return AccessOf(request, repo.shared.config, nullptr).read ||
         AccessOf(request, repo.shared.config, &repo.config).write;
}

}  // namespace

Response GetRepos(Service& service, const Request& request) {
  std::vector<const WatchedRepo*> readable;
  for (const auto& repo : service.repos()) {
    if (AccessOf(request, service.config(), &repo->config).read) readable.push_back(repo.get());
  }
  Require(!readable.empty(), request, service.config(), "a token that may read");
  Response response;
  JsonWriter json(response.body);
  json.BeginObject().Field("version", Version());
  json.Array("repos", readable, [&](const WatchedRepo* repo) { WriteRepo(json, *repo, SeesErrors(request, *repo)); })
      .EndObject();
  return response;
}

Response GetRepo(const RepoRequest& request) {
  Response response;
  JsonWriter json(response.body);
  WriteRepo(json, request.repo, SeesErrors(request.http, request.repo));
  return response;
}

// Never 401, which a browser logs as an error: the dashboard asks this first, to learn whether to ask for a token.
Response GetAccess(Service& service, const Request& request) {
  const Config& config = service.config();
  std::vector<std::string> readable;
  std::vector<std::string> writable;
  bool token_reads = false;
  for (const RepoConfig& repo : config.repos) {
    const Access access = AccessOf(request, config, &repo);
    if (access.read) readable.push_back(repo.name);
    if (access.write) writable.push_back(repo.name);
    token_reads = token_reads || !access.anonymous;
  }
  const bool reads_all = readable.size() == config.repos.size();
  Response response;
  JsonWriter json(response.body);
  json.BeginObject().Field("repos", readable).Field("reads_all", reads_all);
  json.Field("writes", writable).Field("token_reads", token_reads).EndObject();
  return response;
}

Response GetReadiness(Service& service, const Request&) {
  const auto starved = [](const auto& repo) { return repo->facts.OutOfMemory(); };
  if (IsOutOfMemory(std::chrono::steady_clock::now()) || std::ranges::any_of(service.repos(), starved)) {
    throw HttpError(503, "memory has run out");
  }
  service.store().database().Read([](Connection& sql) { sql.Execute("SELECT 1 FROM repos"); });
  // One that cannot be cloned, or has a damaged mirror or run, must not take the others out of service.
  const auto loaded = [](const auto& repo) {
    const RepoHealth health = repo->Health();
    const auto has_error = [&](const char* stage) { return health.errors.contains(stage); };
    return health.loaded || has_error("fetch") || has_error("map") || has_error("store");
  };
  if (!std::all_of(service.repos().begin(), service.repos().end(), loaded)) {
    throw HttpError(503, "the stored facts are still being loaded");
  }
  return {200, R"({"status":"ready"})"};
}

}  // namespace nightjar
