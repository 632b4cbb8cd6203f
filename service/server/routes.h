#pragma once

// server: the HTTP side of the service. http_server.h is the only file that knows cpp-httplib. The router checks access
// and finds the handler. A handler either stores a fact and wakes the reconciler, or answers from the latest snapshot.

#include <functional>
#include <string>
#include <vector>

#include "bot/reconcile/service.h"
#include "report/answers/questions.h"
#include "server/access.h"
#include "server/readers.h"

// For this folder only. A handler throws HttpError, InputError or StoreError, and the router makes the problem of it.
namespace nightjar {

// A request for one repository, whose token has been checked.
struct RepoRequest {
  const Request& http;
  WatchedRepo& repo;
  Access access;
  std::string argument;      // The part of the path that stood for {}.
  Reader* reader = nullptr;  // Null for a request that changes something.
};

Response ReceiveWebhook(Service& service, const Request& request);
Response ReceiveResults(const RepoRequest& request);

Response GetAnswer(const RepoRequest& request, const Question& question);
Response GetPull(const RepoRequest& request);
Response GetNightly(const RepoRequest& request);
Response GetRegression(const RepoRequest& request);
Response GetGrid(const RepoRequest& request);
Response GetTrends(const RepoRequest& request);
Response GetBadge(const RepoRequest& request);

Response PostAcknowledgement(const RepoRequest& request);
Response DeleteAcknowledgement(const RepoRequest& request);
// Each of these makes a decision, or for DELETE withdraws it.
Response TriageRegression(const RepoRequest& request, TriageDecision::Kind kind);
Response TriagePull(const RepoRequest& request, TriageDecision::Kind kind);
Response TriageSeries(const RepoRequest& request, TriageDecision::Kind kind);
Response TriageRows(const RepoRequest& request);
Response GetDecisions(const RepoRequest& request);

Response PostRecheck(const RepoRequest& request);
Response GetRuns(const RepoRequest& request);
Response PostRetraction(const RepoRequest& request);
Response PostRestoration(const RepoRequest& request);
Response GetAudit(const RepoRequest& request);

Response GetRepos(Service& service, const Request& request);
Response GetRepo(const RepoRequest& request);
Response GetAccess(Service& service, const Request& request);
Response GetReadiness(Service& service, const Request& request);

Response GetMetrics(Service& service, const Request& request);
Response GetStatus(Service& service, const Request& request);
// The request's label in the metrics: one of a few words, whatever the path.
std::string_view RouteKind(const Request& request);

Response GetDashboard(Service& service, const Request& request);
Response GetDashboardFile(Service& service, const Request& request);
Response GetOpenApi(Service& service, const Request& request);

// A misspelt filter must not pass for no filter.
void RefuseUnknownParameters(const Request& request, const std::vector<std::string>& known);
// Throws 503 until the mirror has been read, as every PR would look pending.
void RequireLoaded(const RepoRequest& request);
// Sets Link for page `query.page` of `last_page`.
void AddPageLinks(const Config& config, const Request& request, int last_page, Response& response);
// Calls `use` on the latest facts of the query's branch; and again after a fetch, if it names an unknown tag or commit.
Response WithAnswerContext(const RepoRequest& request, const Query& query,
                           const std::function<Response(AnswerContext&)>& use);
// The texts of a small JSON object, or of the query. Throws for a key that is not `known`.
Query FieldsOf(const Request& request, const std::vector<std::string>& known);
// Throws unless the fields have "who" and "why".
AuditStamp StampOf(const Query& fields);
// The reply to a request that has stored something. It wakes the reconciler.
Response Done(const RepoRequest& request, int status, std::string_view outcome);
// The PR that the path names. Throws NotFoundError.
PrNumber PullNumberOf(const RepoRequest& request);

}  // namespace nightjar
