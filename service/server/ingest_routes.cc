#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "bot/facts/ingest.h"
#include "forge/webhook.h"
#include "report/present/wording.h"
#include "server/routes.h"

namespace nightjar {
namespace {

// GitHub sends nothing larger.
constexpr size_t kMaxWebhookBytes = size_t{25} << 20;

Response WebhookReply(int status, std::string_view outcome) {
  Response response{status};
  JsonWriter(response.body).BeginObject().Field("status", outcome).EndObject();
  return response;
}

std::string OneOf(const Query& query, const std::string& key, const std::vector<std::string>& choices) {
  std::string value = query.Text(key);
  if (!value.empty() && std::count(choices.begin(), choices.end(), value) == 0) {
    throw InputError(fmt::format("{}: {} is not one of: {}", key, Quoted(value), fmt::join(choices, ", ")));
  }
  return value;
}

ReadOptions UploadOptions(const Request& request, const Limits& limits) {
  RefuseUnknownParameters(request, {"commit", "branch", "pr", "run", "time", "testbed", "machine", "input_format",
                                    "decimal", "date_order", "name"});
  const Query query{request.query};
  ReadOptions options{
      .name = query.Text("name").empty() ? "the body" : Shorten(query.Text("name"), 200),
      .format = OneOf(query, "input_format", InputFormats()),
      .defaults = ReadRunDefaults(query),
      .hints = {OneOf(query, "decimal", {"point", "comma"}), OneOf(query, "date_order", {"dmy", "mdy"})}};
  options.max_series = limits.series;
  options.max_bytes = limits.results_bytes;
  return options;
}

// Reading can take many times a body's size in memory.
Results ReadFewAtATime(const std::string& body, const ReadOptions& options) {
  static std::mutex first, second;
  std::unique_lock turn(first, std::try_to_lock);
  if (!turn) turn = std::unique_lock(second);
  return ReadResults(body, options);
}

// A direction holds for the whole series, so a fork's job could otherwise turn the nightlies' verdicts round.
void DropKnownDirections(const Catalog& catalog, Results& results) {
  for (Series& series : results.series) {
    if (catalog.FindReported(series)) series.direction = Direction::kUnknown;
  }
}

}  // namespace

Response ReceiveWebhook(Service& service, const Request& request) {
  if (!service.config().webhooks) throw NotFoundError("this service takes no webhooks");
  WebhookDelivery delivery{request.header("X-GitHub-Event"), request.header("X-Hub-Signature-256")};
  delivery.body = request.read_body(kMaxWebhookBytes, Sender::kStranger);
  if (!IsAuthentic(delivery, service.config().webhook_secret)) {
    throw HttpError(401, "X-Hub-Signature-256 does not match; the hook and the service need the same secret");
  }
  const WebhookFacts facts = ReadWebhook(delivery);
  if (delivery.event == "ping") return WebhookReply(200, "pong");
  WatchedRepo* repo = service.FindRepo(facts.repo_name, facts.repo_id);
  if (repo != nullptr && facts.pushed) repo->Fetch();
  if (repo == nullptr || (!facts.merged && !facts.command)) return WebhookReply(200, "ignored");
  if (facts.merged) service.store().AddPulls(repo->id, {*facts.merged});
  if (facts.command) service.store().AddCommand(repo->id, *facts.command);
  repo->Wake();
  return WebhookReply(202, "stored");
}

Response ReceiveResults(const RepoRequest& request) {
  WatchedRepo& repo = request.repo;
  const Limits& limits = repo.shared.config.limits;
  const ReadOptions options = UploadOptions(request.http, limits);
  Results results = ReadFewAtATime(request.http.read_body(limits.results_bytes, Sender::kAuthorised), options);
  for (Run& run : results.runs) run.pr_only = !request.access.write;
  const auto is_pr_run = [&](const Run& run) { return IsPrRun(repo.config, run); };
  if (!request.access.write && !std::all_of(results.runs.begin(), results.runs.end(), is_pr_run)) {
    throw HttpError(403, "this token may send PR runs only: every row needs a pr, or a branch that is not tracked");
  }
  const auto facts = repo.facts.Latest();
  RefuseConflicts(facts->catalog(), results.series);
  if (!request.access.write) DropKnownDirections(facts->catalog(), results);
  const auto fits_newer = [&](const std::vector<Series>& newer) {
    Catalog catalog(facts->rules());
    for (const Series& series : newer) catalog.Intern(series);
    RefuseConflicts(catalog, results.series);
  };
  const int added = repo.shared.store.AddResults(repo.id, results, Now(), SeriesCheck{facts->cursor.seq, fits_newer});
  repo.Wake();

  size_t samples = 0;
  for (const Run& run : results.runs) samples += run.samples.size();
  ProcessMetrics().CountSamples(samples);
  Log(LogLevel::kInfo, "results stored",
      {{"repo", repo.config.name}, {"samples", static_cast<int64_t>(samples)}, {"new_runs", added}});
  std::vector<std::string> warnings = UploadWarnings(repo.config, facts->rules(), results);
  if (auto warning = NoSummaryWarning(repo.config, repo.comment_since, results)) warnings.push_back(*warning);
  Response response{added > 0 ? 201 : 200};
  JsonWriter json(response.body);
  json.BeginObject()
      .Field("samples", samples)
      .Field("series", results.series.size())
      .Field("runs", results.runs.size());
  json.Field("new_runs", added).Field("pr_runs", std::count_if(results.runs.begin(), results.runs.end(), is_pr_run));
  json.Field("warnings", warnings).EndObject();
  return response;
}

}  // namespace nightjar
