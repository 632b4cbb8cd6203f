#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "analysis/review/decisions.h"
#include "base/error.h"
#include "base/stages.h"
#include "base/text.h"
#include "report/present/badge.h"
#include "server/routes.h"

namespace nightjar {
namespace {

// How long a request waits for a fetch when it names a tag or commit that may only just have been pushed.
constexpr std::chrono::seconds kFetchPatience(3);

// The size of a page, for the questions whose answers are lists.
std::optional<int> UsualPageSize(const Question& question) {
  if (question.route == "series" || question.route == "samples") return 1000;
  if (question.route == "pulls" || question.route == "nightlies" || question.route == "regressions") return 100;
  return std::nullopt;
}

Format FormatOf(const Request& request) {
  if (const auto named = request.query.find("format"); named != request.query.end()) return ParseFormat(named->second);
  const std::string accept = request.header("Accept");
  if (accept.starts_with("text/markdown")) return Format::kMarkdown;
  return accept.starts_with("text/tab-separated-values") ? Format::kTsv : Format::kJson;
}

bool MayFetch(const RepoRequest& request) {
  return request.reader == nullptr || request.reader->MayFetch(request.repo.config.name);
}

Response Ask(const RepoRequest& request, const Query& query, Outcome (*answer)(AnswerContext&)) {
  return WithAnswerContext(request, query, [&](AnswerContext& context) {
    const Outcome outcome = Timed(Stage::kRender, [&] { return answer(context); });
    Response response{200, std::move(context.out)};
    if (context.format == Format::kMarkdown) response.content_type = "text/markdown; charset=utf-8";
    if (context.format == Format::kTsv) response.content_type = "text/tab-separated-values; charset=utf-8";
    if (outcome.last_page) AddPageLinks(request.repo.shared.config, request.http, *outcome.last_page, response);
    return response;
  });
}

Response AskForJson(const RepoRequest& request, const Query& query, Outcome (*answer)(AnswerContext&)) {
  Response response = Ask(request, query, answer);
  response.content_type = Response().content_type;
  return response;
}

bool WasRetracted(WatchedRepo& repo, const std::string& commit) {
  constexpr int64_t kMostRunsAsked = 1000;
  if (!IsCommitPrefix(commit)) return false;
  const RunPage page = repo.shared.store.ListRuns(repo.id, {.commit = commit}, 0, kMostRunsAsked);
  return std::ranges::any_of(page.runs,
                             [&](const ListedRun& one) { return one.retracted && !IsPrRun(repo.config, one.run); });
}

}  // namespace

Response WithAnswerContext(const RepoRequest& request, const Query& query,
                           const std::function<Response(AnswerContext&)>& use) {
  WatchedRepo& repo = request.repo;
  // A revision that the snapshot cannot place may be newer than the mirror, or fetched since the snapshot was taken.
  bool unplaced = false;
  const auto ask = [&] {
    const auto facts = repo.facts.Latest();
    const auto pr = query.Text("branch").empty() ? query.Pull("pr") : std::nullopt;
    const BranchView* of_pull = pr ? facts->FindBranchOf(*pr) : nullptr;
    Assessor assessor(of_pull != nullptr ? *of_pull : facts->Branch(query.Text("branch")));
    const auto resolve = [&](const std::string& revision) {
      if (request.reader != nullptr) request.reader->RequireNear(revision);
      auto commit = repo.facts.mirror().Resolve(revision);
      unplaced = unplaced || !commit || !assessor.snapshot().line().Find(*commit).Reachable();
      return commit;
    };
    AnswerContext context{repo.ReportContextFor(assessor), resolve, FormatOf(request.http), query};
    context.last_contained = std::bind_front(&SharedRepository::LastContained, &repo.facts.mirror());
    // Not before: other readers wait for the next snapshot too, so its building must not be stopped.
    const CheckpointScope scope = request.reader != nullptr ? request.reader->Watch(context.out) : CheckpointScope({});
    return use(context);
  };
  RequireLoaded(request);
  try {
    return ask();
  } catch (const NotFoundError&) {
    if (!unplaced || !MayFetch(request)) throw;
  }
  repo.Fetch(kFetchPatience);
  return ask();
}

void RequireLoaded(const RepoRequest& request) {
  WatchedRepo& repo = request.repo;
  if (!repo.Health().loaded && MayFetch(request)) repo.Fetch(kFetchPatience);
  if (!repo.Health().loaded) throw HttpError(503, "the repository is still being loaded or cloned");
}

void AddPageLinks(const Config& config, const Request& request, int last_page, Response& response) {
  const int page = Query{request.query}.Integer("page", 1, 1'000'000).value_or(1);
  // The Host header is the client's word, so without a configured address the links are relative.
  std::string address = config.public_url + request.path + "?";
  for (const auto& [name, value] : request.query) {
    if (name != "page") address += fmt::format("{}={}&", UrlEncode(name), UrlEncode(value));
  }
  std::vector<std::string> links;
  const auto link = [&](int to, std::string_view relation) {
    links.push_back(fmt::format(R"(<{}page={}>; rel="{}")", address, to, relation));
  };
  if (page < last_page) link(page + 1, "next");
  if (page < last_page) link(last_page, "last");
  if (page > 1) link(std::min(page - 1, last_page), "prev");
  if (page > 1) link(1, "first");
  if (!links.empty()) response.headers["Link"] = fmt::format("{}", fmt::join(links, ", "));
}

Response GetAnswer(const RepoRequest& request, const Question& question) {
  Query query{request.http.query};
  std::vector<std::string> known = {"branch", "format"};
  for (const Parameter& parameter : question.parameters) known.push_back(parameter.name);
  if (const auto size = UsualPageSize(question)) {
    known.insert(known.end(), {"page", "per_page"});
    if (query.Text("per_page").empty()) query.values["per_page"] = std::to_string(*size);
  }
  RefuseUnknownParameters(request.http, known);
  for (const Parameter& parameter : question.parameters) {
    const bool needed = parameter.form == Parameter::Form::kRequired || parameter.form == Parameter::Form::kPositional;
    if (needed && query.Text(parameter.name).empty()) {
      throw InputError(fmt::format("{} is needed: {}", parameter.name, parameter.help));
    }
  }
  return Ask(request, query, question.answer);
}

Response GetPull(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch", "format", "words"});
  Query query{request.http.query};
  query.values["pr"] = std::to_string(PullNumberOf(request).value());
  return Ask(request, query, AnswerPull);
}

Response GetRegression(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch", "format"});
  Query query{request.http.query};
  query.values["id"] = request.argument;
  if (query.Text("branch").empty()) {
    RequireLoaded(request);
    const auto facts = request.repo.facts.Latest();
    const std::string no_reply;
    const CheckpointScope scope = request.reader->Watch(no_reply);
    query.values["branch"] = RequireRegression(facts->branches, request.argument).branch.snapshot->branch();
  }
  return Ask(request, query, AnswerRegression);
}

Response GetNightly(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch", "format"});
  Query query{request.http.query};
  query.values["commit"] = request.argument == "latest" ? "" : request.argument;
  try {
    return Ask(request, query, AnswerNightly);
  } catch (const NotFoundError&) {
    if (!WasRetracted(request.repo, Lower(request.argument))) throw;
    throw NotFoundError(
        fmt::format("the nightly of {} was retracted; the audit log says why", ShortCommit(request.argument)));
  }
}

Response GetGrid(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch", "last"});
  return AskForJson(request, {request.http.query}, AnswerGrid);
}

Response GetTrends(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch", "find", "sort", "page", "per_page"});
  Query query{request.http.query};
  if (query.Text("per_page").empty()) query.values["per_page"] = "100";
  return AskForJson(request, query, AnswerTrends);
}

Response GetBadge(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"branch"});
  return WithAnswerContext(request, {request.http.query}, [&](AnswerContext& context) {
    const BranchState state = StateOfBranch(context.assessor, request.repo.config.silence_seconds, Now());
    return Response{200, RenderBadge(state), "image/svg+xml"};
  });
}

}  // namespace nightjar
