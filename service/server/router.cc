#include "server/router.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <new>

#include "base/crypto.h"
#include "base/error.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "server/routes.h"

namespace nightjar {
namespace {

constexpr std::string_view kReposPrefix = "/api/v1/repos/";

struct ServiceRoute {
  std::string_view method;
  std::string_view path;
  Response (*handle)(Service&, const Request&);
};

struct RepoRoute {
  std::string_view method;
  std::string pattern;  // Under the repository; {} stands for one part of the path.
  bool Access::*needs;
  std::function<Response(const RepoRequest&)> handle;
};

const std::vector<ServiceRoute>& ServiceRoutes() {
  static const std::vector<ServiceRoute> kRoutes = {
      {"POST", "/webhook", ReceiveWebhook},
      {"GET", "/healthz",
       [](Service&, const Request&) {
         return Response{200, R"({"status":"ok"})"};
       }},
      {"GET", "/metrics", GetMetrics},
      {"GET", "/api/v1/status", GetStatus},
      {"GET", "/readyz", GetReadiness},
      {"GET", "/api/v1/repos", GetRepos},
      {"GET", "/api/v1/access", GetAccess},
      {"GET", "/api/v1/openapi.json", GetOpenApi},
      {"GET", "/", GetDashboard},
      {"GET", "/dashboard/*", GetDashboardFile},
  };
  return kRoutes;
}

const std::vector<RepoRoute>& RepoRoutes() {
  static const std::vector<RepoRoute> kRoutes = [] {
    using Kind = TriageDecision::Kind;
    const auto not_mine = [](const RepoRequest& request) { return TriagePull(request, Kind::kNotMine); };
    const auto blame = [](const RepoRequest& request) { return TriagePull(request, Kind::kBlame); };
    const auto ack = [](const RepoRequest& request) { return TriageRegression(request, Kind::kAcknowledge); };
    const auto dismiss = [](const RepoRequest& request) { return TriageRegression(request, Kind::kDismiss); };
    const auto mute = [](const RepoRequest& request) { return TriageSeries(request, Kind::kMute); };
    const auto retire = [](const RepoRequest& request) { return TriageSeries(request, Kind::kRetire); };
    std::vector<RepoRoute> routes = {
        {"GET", "", &Access::read, GetRepo},
        {"POST", "results", &Access::upload_pr_runs, ReceiveResults},
        {"GET", "pulls/{}", &Access::read, GetPull},
        {"GET", "nightlies/{}", &Access::read, GetNightly},
        {"GET", "regressions/{}", &Access::read, GetRegression},
        {"GET", "grid", &Access::read, GetGrid},
        {"GET", "trends", &Access::read, GetTrends},
        {"GET", "badge.svg", &Access::read, GetBadge},
        {"POST", "pulls/{}/ack", &Access::write, PostAcknowledgement},
        {"DELETE", "pulls/{}/ack", &Access::write, DeleteAcknowledgement},
        {"POST", "pulls/{}/not-mine", &Access::write, not_mine},
        {"DELETE", "pulls/{}/not-mine", &Access::write, not_mine},
        {"POST", "pulls/{}/blame", &Access::write, blame},
        {"DELETE", "pulls/{}/blame", &Access::write, blame},
        {"POST", "regressions/{}/ack", &Access::write, ack},
        {"DELETE", "regressions/{}/ack", &Access::write, ack},
        {"POST", "regressions/{}/dismiss", &Access::write, dismiss},
        {"DELETE", "regressions/{}/dismiss", &Access::write, dismiss},
        {"POST", "range/ack", &Access::write, TriageRows},
        {"DELETE", "range/ack", &Access::write, TriageRows},
        {"POST", "mutes", &Access::write, mute},
        {"DELETE", "mutes", &Access::write, mute},
        {"POST", "retirements", &Access::write, retire},
        {"DELETE", "retirements", &Access::write, retire},
        {"GET", "decisions", &Access::read, GetDecisions},
        {"POST", "pulls/{}/recheck", &Access::write, PostRecheck},
        {"POST", "recheck", &Access::write, PostRecheck},
        {"GET", "runs", &Access::read, GetRuns},
        {"POST", "retractions", &Access::write, PostRetraction},
        {"POST", "restorations", &Access::write, PostRestoration},
        {"GET", "audit", &Access::read, GetAudit},
    };
    for (const Question& question : Questions()) {
      if (question.route.empty()) continue;
      routes.push_back({"GET", question.route, &Access::read,
                        [&question](const RepoRequest& request) { return GetAnswer(request, question); }});
    }
    return routes;
  }();
  return kRoutes;
}

// What stood for {}, if `parts` fit the pattern.
std::optional<std::string> MatchPattern(std::string_view pattern, std::span<const std::string_view> parts) {
  const std::vector<std::string_view> wanted = pattern.empty() ? std::vector<std::string_view>() : Split(pattern, '/');
  if (wanted.size() != parts.size()) return std::nullopt;
  std::string argument;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (wanted[i] == "{}" ? parts[i].empty() : wanted[i] != parts[i]) return std::nullopt;
    if (wanted[i] == "{}") argument = parts[i];
  }
  return argument;
}

Response NoSuchRoute(const std::vector<std::string_view>& methods) {
  if (methods.empty()) return Problem(404, "there is no such route; /api/v1/openapi.json lists them");
  Response response = Problem(405, fmt::format("this route takes {}", fmt::join(methods, " or ")));
  response.headers["Allow"] = fmt::format("{}", fmt::join(methods, ", "));
  return response;
}

Response RouteInRepo(Service& service, Readers& readers, const Request& request) {
  const std::vector<std::string_view> parts = Split(std::string_view(request.path).substr(kReposPrefix.size()), '/');
  if (parts.size() < 2) return NoSuchRoute({});
  std::vector<std::string_view> methods;
  for (const RepoRoute& route : RepoRoutes()) {
    const auto argument = MatchPattern(route.pattern, std::span(parts).subspan(2));
    if (!argument) continue;
    methods.push_back(route.method);
    if (route.method != request.method) continue;
    const std::string name = fmt::format("{}/{}", parts[0], parts[1]);
    WatchedRepo* repo = service.FindRepo(name);
    // The token is checked first, so that a stranger cannot learn which repositories are here.
    const Access access = AccessOf(request, service.config(), repo == nullptr ? nullptr : &repo->config);
    Require(access.*route.needs, request, service.config(),
            route.needs == &Access::read ? "a token that may read this repository"
                                         : "a token that may write to this repository");
    if (repo == nullptr) throw NotFoundError(fmt::format("{} is not a repository of this service", Quoted(name)));
    if (!access.anonymous) request.favour();
    if (route.method != "GET") return route.handle({request, *repo, access, *argument});
    return readers.Serve(request, access.anonymous, [&](Reader& reader) {
      return route.handle({request, *repo, access, *argument, &reader});
    });
  }
  return NoSuchRoute(methods);
}

Response Dispatch(Service& service, Readers& readers, const Request& request) {
  if (request.path.starts_with(kReposPrefix)) return RouteInRepo(service, readers, request);
  std::vector<std::string_view> methods;
  for (const ServiceRoute& route : ServiceRoutes()) {
    if (!GlobMatch(route.path, request.path)) continue;
    methods.push_back(route.method);
    if (route.method != request.method) continue;
    Response response = route.handle(service, request);
    if (RouteKind(request) == "probe" || !AccessOf(request, service.config(), nullptr).anonymous) return response;
    return readers.ServeFile(request, std::move(response));
  }
  return NoSuchRoute(methods);
}

Response WithEtag(const Request& request, Response response) {
  if (request.method != "GET" || response.status != 200) return response;
  const std::string etag = fmt::format("\"{}\"", Sha256(response.body).substr(0, 24));
  response.headers["ETag"] = etag;
  response.headers.try_emplace("Cache-Control", "private, no-cache");
  response.headers["Vary"] = "Accept, Authorization";
  if (request.header("If-None-Match").find(etag) != std::string::npos) {
    response.status = 304;
    response.body.clear();
  }
  return response;
}

Response ProblemOfException(const Request& request) {
  try {
    throw;
  } catch (const HttpError& error) {
    return Problem(error.status, error.what());
  } catch (const LimitError& error) {
    return Problem(413, error.what());
  } catch (const NotFoundError& error) {
    return Problem(404, error.what());
  } catch (const ConflictError& error) {
    return Problem(409, error.what());
  } catch (const InputError& error) {
    return Problem(400, error.what());
  } catch (const StoreError& error) {
    Log(LogLevel::kError, "store failed", {{"path", request.path}, {"error", error.what()}});
    return Problem(503, "the database is not available, and the log says why; it is safe to send this again");
  } catch (const std::bad_alloc&) {
    Log(LogLevel::kError, "out of memory", {{"path", request.path}});
    return Problem(503, "memory has run out; it is safe to send this again");
  } catch (const std::exception& error) {
    Log(LogLevel::kError, "request failed", {{"path", request.path}, {"error", error.what()}});
    return Problem(500, "the request failed, and the service's log says why");
  }
}

}  // namespace

Response Route(Service& service, Readers& readers, const Request& request) {
  const auto began = std::chrono::steady_clock::now();
  Response response;
  try {
    response = WithEtag(request, Dispatch(service, readers, request));
  } catch (const std::exception&) {
    response = ProblemOfException(request);
  }
  ProcessMetrics().CountRequest(RouteKind(request), response.status, std::chrono::steady_clock::now() - began);
  const bool refused_write = request.method != "GET" && response.status >= 400;
  Log(refused_write ? LogLevel::kInfo : LogLevel::kDebug, "request",
      {{"method", request.method}, {"path", request.path}, {"status", response.status}});
  return response;
}

void RefuseUnknownParameters(const Request& request, const std::vector<std::string>& known) {
  for (const auto& [name, value] : request.query) {
    if (std::count(known.begin(), known.end(), name) > 0) continue;
    throw InputError(fmt::format("unknown parameter {}; this route takes: {}", Quoted(name), fmt::join(known, ", ")));
  }
}

PrNumber PullNumberOf(const RepoRequest& request) {
  const auto number = ParseInteger(request.argument);
  if (!(number > 0 && number <= std::numeric_limits<int>::max())) {
    throw NotFoundError(fmt::format("{} is not a PR number", Quoted(request.argument)));
  }
  return PrNumber(static_cast<int>(*number));
}

}  // namespace nightjar
