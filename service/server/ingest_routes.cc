#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "bot/facts/ingest.h"
#include "bot/facts/pr_allowance.h"
#include "bot/facts/upload.h"
#include "forge/webhook.h"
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

// Reading can take many times a body's size in memory. Forks take turns apart, so that no nightly waits for them.
Results ReadFewAtATime(const std::string& body, const ReadOptions& options, bool trusted) {
  static std::mutex first, second, of_forks;
  std::unique_lock turn = trusted ? std::unique_lock(first, std::try_to_lock) : std::unique_lock(of_forks);
  if (!turn) turn = std::unique_lock(second);
  return ReadResults(body, options);
}

// Forks' uploads to a repository take turns. Only so many may wait, as each holds a connection and its body.
class ForkTurn {
 public:
  explicit ForkTurn(WatchedRepo& repo) {
    if (++waiting_ > kMostWaiting) {
      --waiting_;
      throw HttpError(429, "too many uploads with the PR token are waiting; send it again");
    }
    turn_ = std::unique_lock(repo.untrusted_uploads);
  }
  ForkTurn(const ForkTurn&) = delete;
  ~ForkTurn() { --waiting_; }

 private:
  static constexpr int kMostWaiting = 64;
  static inline std::atomic<int> waiting_ = 0;
  std::unique_lock<std::mutex> turn_;
};

// For a fork's upload, it takes `turn` once the body has come.
Results ReadUpload(const RepoRequest& request, std::optional<ForkTurn>& turn) {
  const bool trusted = request.access.write;
  const Limits& limits = request.repo.shared.config.limits;
  ReadOptions options = UploadOptions(request.http, limits);
  options.is_pr_run = [&](const Run& run) { return IsPrRun(request.repo.config, run); };
  if (!trusted) {
    options.max_bytes = std::min(limits.results_bytes, limits.pr_token.upload_bytes);
    options.max_name_bytes = options.max_bytes;
  }
  const std::string body = request.http.read_body(options.max_bytes, trusted ? Sender::kAuthorised : Sender::kFork);
  if (!trusted) turn.emplace(request.repo);
  Results results = ReadFewAtATime(body, options, trusted);
  for (Run& run : results.runs) {
    run.pr_only = run.untrusted = !trusted;
    if (!trusted && !IsPrRun(request.repo.config, run)) {
      throw HttpError(403, "this token may send PR runs only: every row needs a pr, or a branch that is not tracked");
    }
  }
  return results;
}

}  // namespace

Response ReceiveWebhook(Service& service, const Request& request) {
  if (!service.config().webhooks) throw NotFoundError("this service takes no webhooks");
  WebhookDelivery delivery{request.header("X-GitHub-Event"), request.header("X-Hub-Signature-256")};
  delivery.body = request.read_body(kMaxWebhookBytes, Sender::kStranger);
  if (!IsAuthentic(delivery, service.config().webhook_secret)) {
    const std::string cause = "X-Hub-Signature-256 does not match; the hook and the service need the same secret";
    Log(LogLevel::kWarning, "webhook refused", {{"error", cause}});
    throw HttpError(401, cause);
  }
  const WebhookFacts facts = ReadWebhook(delivery);
  if (delivery.event == "ping") return WebhookReply(200, "pong");
  WatchedRepo* repo = service.FindRepo(facts.repo_name, facts.repo_id);
  if (repo != nullptr && facts.pushed) repo->Fetch();
  if (repo == nullptr || (!facts.pull && !facts.command)) return WebhookReply(200, "ignored");
  if (facts.pull) service.store().AddPulls(repo->id, {*facts.pull});
  if (facts.command) service.store().AddCommand(repo->id, *facts.command);
  repo->Wake();
  return WebhookReply(202, "stored");
}

Response ReceiveResults(const RepoRequest& request) {
  WatchedRepo& repo = request.repo;
  std::optional<ForkTurn> turn;
  Results results = ReadUpload(request, turn);
  const size_t series = results.series.size();
  const size_t runs = results.runs.size();
  const auto pr_runs = std::ranges::count_if(results.runs, [&](const Run& run) { return IsPrRun(repo.config, run); });
  size_t samples = 0;
  for (const Run& run : results.runs) samples += run.samples.size();
  std::vector<std::string> warnings = UploadWarnings(repo.config, repo.facts.Current()->rules(), results);
  if (auto warning = NoSummaryWarning(repo.config, repo.comment_since, results)) warnings.push_back(*warning);

  StoredUpload stored;
  try {
    stored = StoreUpload(repo, std::move(results), Now());
  } catch (const NotYetConfirmedError& error) {
    throw HttpError(429, error.what());
  }
  repo.Wake();
  ProcessMetrics().CountSamples(samples);
  Log(LogLevel::kInfo, "results stored",
      {{"repo", repo.config.name}, {"samples", static_cast<int64_t>(samples)}, {"new_runs", stored.new_runs}});
  warnings.insert(warnings.end(), stored.warnings.begin(), stored.warnings.end());
  Response response{stored.new_runs > 0 ? 201 : 200};
  JsonWriter json(response.body);
  json.BeginObject().Field("samples", samples).Field("series", series).Field("runs", runs);
  json.Field("new_runs", stored.new_runs).Field("pr_runs", pr_runs).Field("warnings", warnings).EndObject();
  return response;
}

}  // namespace nightjar
