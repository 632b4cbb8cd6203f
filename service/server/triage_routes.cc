#include <fmt/format.h>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/markdown.h"
#include "base/text.h"
#include "formats/json/json_reader.h"
#include "server/routes.h"

namespace nightjar {

Query FieldsOf(const Request& request, const std::vector<std::string>& known) {
  constexpr size_t kMaxBodyBytes = 16 << 10;
  constexpr size_t kMaxTextBytes = 1000;
  Request merged{.query = request.query};
  if (const std::string body = request.read_body(kMaxBodyBytes, Sender::kAuthorised); !Trim(body).empty()) {
    const nlohmann::json object = ParseJson(body, "the body");
    if (!object.is_object()) throw InputError("the body must be a JSON object");
    for (const auto& [key, value] : object.items()) {
      if ((key == "pr" && value.is_number_integer()) || (key == "fault" && value.is_boolean())) {
        merged.query[key] = value.dump();
        continue;
      }
      if (!value.is_string()) throw InputError(fmt::format("{} must be text", Quoted(key)));
      merged.query[key] = value.get<std::string>();
    }
  }
  RefuseUnknownParameters(merged, known);
  for (auto& [key, text] : merged.query) {
    if (text.size() > kMaxTextBytes) throw InputError(fmt::format("{} may have {} bytes at most", key, kMaxTextBytes));
    text = std::string(Trim(OneLine(text)));
  }
  return {merged.query};
}

AuditStamp StampOf(const Query& fields) {
  AuditStamp stamp{fields.Text("who"), fields.Text("why"), Now()};
  if (stamp.who.empty() || stamp.why.empty()) throw InputError(R"(the audit log needs both "who" and "why")");
  return stamp;
}

Response Done(const RepoRequest& request, int status, std::string_view outcome) {
  request.repo.Wake();
  Response response{status};
  JsonWriter(response.body).BeginObject().Field("status", outcome).EndObject();
  return response;
}

Response PostRecheck(const RepoRequest& request) {
  const Query fields = FieldsOf(request.http, {"who", "why"});
  const auto pr = request.argument.empty() ? std::nullopt : std::optional(PullNumberOf(request));
  // An unknown PR is refused now, as nobody would hear of it later.
  if (pr) request.repo.facts.Latest()->BranchOf(*pr);
  const std::string who = fields.Text("who").empty() ? "the API" : fields.Text("who");
  request.repo.shared.store.AddCommand(request.repo.id, {0, pr, who, "recheck " + fields.Text("why")});
  return Done(request, 202, "queued");
}

Response GetAudit(const RepoRequest& request) {
  RefuseUnknownParameters(request.http, {"page", "per_page"});
  Query query{request.http.query};
  if (query.Text("per_page").empty()) query.values["per_page"] = "100";
  std::vector<AuditEntry> entries = request.repo.shared.store.AuditLog(request.repo.id);
  Response response;
  AddPageLinks(request.repo.shared.config, request.http, KeepPage(query, entries).value_or(1), response);
  JsonWriter json(response.body);
  json.BeginObject().Array("entries", entries, [&](const AuditEntry& entry) {
    json.BeginObject().Field("at", FormatTime(entry.at)).Field("action", entry.action).Field("subject", entry.subject);
    json.Field("who", entry.who).Field("why", entry.why).EndObject();
  });
  json.EndObject();
  return response;
}

}  // namespace nightjar
