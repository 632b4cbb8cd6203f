// People's decisions on regressions, PRs, rows and series.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/assess/acknowledgements.h"
#include "analysis/review/decisions.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "report/answers/json.h"
#include "server/routes.h"

namespace nightjar {
namespace {

bool Withdraws(const RepoRequest& request) { return request.http.method == "DELETE"; }

// The `status` of the reply to a decision.
std::string_view OutcomeOf(TriageDecision::Kind kind) {
  static constexpr std::array kOutcomes = {"acknowledged", "acknowledged", "dismissed", "cleared",
                                           "blamed",       "muted",        "retired"};
  return kOutcomes.at(static_cast<size_t>(kind));
}

Response StoreChange(const RepoRequest& request, const TriageChange& change, const AuditStamp& stamp) {
  if (!request.repo.shared.store.Triage(request.repo.id, change, stamp)) {
    throw NotFoundError(fmt::format("{} has nothing to withdraw", change.subject));
  }
  if (!change.decided.empty()) return Done(request, 200, OutcomeOf(change.decided.front().kind));
  return Done(request, 200, change.action == "reopen" ? "reopened" : "withdrawn");
}

std::string RequiredField(const Query& fields, const std::string& key, std::string_view example) {
  if (fields.Text(key).empty()) throw InputError(fmt::format("{} is needed: {}", key, example));
  return fields.Text(key);
}

std::string PatternOf(const Query& fields) {
  return RequiredField(fields, "series", R"("scenario[backend]@testbed metric", a scenario alone, or a glob)");
}

std::optional<Time> EndOfMute(const Query& fields) {
  const std::string text = fields.Text("until");
  const auto until = ParseIsoTime(text);
  if (!text.empty() && !until) throw InputError(fmt::format("until: {} is no date, such as 2026-05-04", Quoted(text)));
  return until;
}

std::shared_ptr<const RepoSnapshot> LoadedFacts(const RepoRequest& request) {
  RequireLoaded(request);
  return request.repo.facts.Latest();
}

// A PR's acknowledgement is listed in the shape of the other decisions.
std::vector<TriageDecision> AllInForce(const Snapshot& snapshot) {
  std::vector<TriageDecision> decisions(snapshot.decisions().rbegin(), snapshot.decisions().rend());
  for (const auto& [pr, one] : snapshot.acknowledgements()) {
    if (snapshot.pulls().Find(pr) == nullptr) continue;  // It is another branch's.
    decisions.push_back({.subject = fmt::format("PR {}", pr),
                         .who = one.who,
                         .why = one.why,
                         .at = one.at,
                         .pr = pr,
                         .changes = one.changes});
  }
  std::ranges::stable_sort(decisions, std::greater<>(), &TriageDecision::at);
  return decisions;
}

void WriteDecisionJson(JsonWriter& json, const TriageDecision& decision) {
  const auto time = [](std::optional<Time> at) { return at ? std::optional(FormatTime(*at)) : std::nullopt; };
  json.BeginObject().Field("kind", Name(decision.kind)).Field("subject", decision.subject);
  json.Field("who", decision.who).Field("why", decision.why).Field("at", FormatTime(decision.at));
  json.Field("pr", decision.pr).Field("since", time(decision.since)).Field("until", time(decision.until));
  json.Field("pre_commit", IfKnown(decision.pre_commit)).Field("post_commit", IfKnown(decision.post_commit));
  json.Array("series", decision.changes, [&](const AcceptedChange& change) {
    std::vector<std::string_view> names = Split(change.series, '\0');
    names.resize(4);
    json.BeginObject().Field("scenario", names[0]).Field("backend", names[1]).Field("metric", names[2]);
    json.Field("testbed", names[3]).Field("worse_by", change.worse_by).EndObject();
  });
  json.EndObject();
}

}  // namespace

Response PostAcknowledgement(const RepoRequest& request) {
  const auto facts = LoadedFacts(request);
  const PrNumber pr = PullNumberOf(request);
  const AuditStamp stamp = StampOf(FieldsOf(request.http, {"who", "why"}));
  Assessor assessor(facts->BranchOf(pr));
  const Acknowledgement made =
      MakeAcknowledgement(assessor.snapshot(), assessor.Assess(pr, Detail::kSummary), stamp.who, stamp.why, stamp.at);
  request.repo.shared.store.Triage(request.repo.id, Acknowledging(made), stamp);
  return Done(request, 200, "acknowledged");
}

Response DeleteAcknowledgement(const RepoRequest& request) {
  const PrNumber pr = PullNumberOf(request);
  if (!request.repo.shared.store.Triage(request.repo.id, Reopening(pr),
                                        StampOf(FieldsOf(request.http, {"who", "why"})))) {
    throw NotFoundError(fmt::format("PR {} has no acknowledgement", pr));
  }
  return Done(request, 200, "reopened");
}

Response TriageRegression(const RepoRequest& request, TriageDecision::Kind kind) {
  const AuditStamp stamp = StampOf(FieldsOf(request.http, {"who", "why"}));
  const auto facts = LoadedFacts(request);
  if (Withdraws(request)) return StoreChange(request, UndoOnRegression(facts->branches, request.argument, kind), stamp);
  return StoreChange(request,
                     Deciding({DecideOnRegression(RequireRegression(facts->branches, request.argument), kind)}), stamp);
}

Response TriagePull(const RepoRequest& request, TriageDecision::Kind kind) {
  const PrNumber pr = PullNumberOf(request);
  const AuditStamp stamp = StampOf(FieldsOf(request.http, {"who", "why"}));
  const auto facts = LoadedFacts(request);
  Assessor assessor(facts->BranchOf(pr));
  if (Withdraws(request)) return StoreChange(request, UndoOnPull(assessor.snapshot(), pr, kind), stamp);
  return StoreChange(request, Deciding({DecideOnPull(assessor.Assess(pr, Detail::kSummary), kind)}), stamp);
}

Response TriageSeries(const RepoRequest& request, TriageDecision::Kind kind) {
  const bool mutes = kind == TriageDecision::Kind::kMute && !Withdraws(request);
  std::vector<std::string> known = {"series", "who", "why"};
  if (mutes) known.emplace_back("until");
  const Query fields = FieldsOf(request.http, known);
  const AuditStamp stamp = StampOf(fields);
  const std::string pattern = PatternOf(fields);
  const auto facts = LoadedFacts(request);
  if (Withdraws(request)) return StoreChange(request, UndoOnSeries(*facts->Branch("").snapshot, pattern, kind), stamp);
  return StoreChange(request,
                     Deciding({mutes ? MuteSeries(facts->branches, pattern, EndOfMute(fields), stamp.at)
                                     : RetireSeries(facts->catalog(), pattern)}),
                     stamp);
}

Response TriageRows(const RepoRequest& request) {
  const Query fields = FieldsOf(request.http, {"from", "to", "series", "branch", "fault", "who", "why"});
  const AuditStamp stamp = StampOf(fields);
  const std::string pattern = PatternOf(fields);
  RequiredField(fields, "from", "the start of the range, as a date, a tag or a commit");
  return WithAnswerContext(request, fields, [&](AnswerContext& context) {
    const RangeBound from = context.Start("from");
    const RangeBound to = context.End("to");
    if (Withdraws(request)) return StoreChange(request, UndoOnRows(context.snapshot(), from, to, pattern), stamp);
    const RangeReport report = JudgeRange(context.assessor, from, to, fields.Flag("fault"));
    return StoreChange(request, Deciding({AcknowledgeRows(context.snapshot(), report, pattern)}), stamp);
  });
}

Response GetDecisions(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"page", "per_page"});
  Query query{request.http.query};
  if (query.Text("per_page").empty()) query.values["per_page"] = "100";
  std::vector<TriageDecision> decisions = AllInForce(*LoadedFacts(request)->Branch("").snapshot);
  Response response;
  AddPageLinks(request.repo.shared.config, request.http, KeepPage(query, decisions).value_or(1), response);
  JsonWriter json(response.body);
  json.BeginObject().Array("decisions", decisions, [&](const TriageDecision& one) { WriteDecisionJson(json, one); });
  json.EndObject();
  return response;
}

}  // namespace nightjar
