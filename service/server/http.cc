#include "server/http.h"

#include "base/json_writer.h"
#include "base/log.h"

namespace nightjar {

std::string_view ReasonPhrase(int status) {
  static const std::map<int, std::string_view> kPhrases = {{400, "Bad Request"},
                                                           {401, "Unauthorized"},
                                                           {403, "Forbidden"},
                                                           {404, "Not Found"},
                                                           {405, "Method Not Allowed"},
                                                           {408, "Request Timeout"},
                                                           {409, "Conflict"},
                                                           {413, "Content Too Large"},
                                                           {414, "URI Too Long"},
                                                           {415, "Unsupported Media Type"},
                                                           {422, "Unprocessable Content"},
                                                           {429, "Too Many Requests"},
                                                           {431, "Request Header Fields Too Large"},
                                                           {499, "Client Closed Request"},
                                                           {500, "Internal Server Error"},
                                                           {503, "Service Unavailable"}};
  const auto found = kPhrases.find(status);
  return found == kPhrases.end() ? "Error" : found->second;
}

Response Problem(int status, std::string_view detail) {
  Response response{status, "", "application/problem+json"};
  JsonWriter json(response.body);
  json.BeginObject().Field("type", "about:blank").Field("title", ReasonPhrase(status)).Field("status", status);
  json.Field("detail", Redact(detail)).EndObject();
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  if (status == 429 || status == 503) response.headers["Retry-After"] = "2";
  return response;
}

}  // namespace nightjar
