#include "base/url.h"

#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {
namespace {

// Empty if the URL has no such part.
std::string UrlPart(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

// People write a password's "@" as it is, and libcurl would take it for the start of the host.
std::string WithPasswordEscaped(std::string_view url) {
  const size_t last_at = url.rfind('@', url.find_first_of("/?#", url.find("://") + 3));
  if (last_at == std::string_view::npos) return std::string(url);
  return fmt::format("{}{}", fmt::join(Split(url.substr(0, last_at), '@'), "%40"), url.substr(last_at));
}

}  // namespace

bool IsHttpUrl(std::string_view text) {
  const std::string start = Lower(text.substr(0, std::string_view("https://").size()));
  return start.starts_with("http://") || start.starts_with("https://");
}

Url ParseUrl(std::string_view text) {
  if (!IsHttpUrl(text)) throw InputError("a URL must start with http:// or https://");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  CURLU* url = parsed.get();
  if (curl_url_set(url, CURLUPART_URL, WithPasswordEscaped(text).c_str(), 0) != CURLUE_OK ||
      UrlPart(url, CURLUPART_PORT) == "0") {
    throw InputError("a URL needs a host, a valid port and no spaces; percent-encode a password's special characters");
  }
  const auto after = [](std::string_view mark, const std::string& part) {
    return part.empty() ? "" : std::string(mark) + part;
  };
  const std::string host = Lower(UrlPart(url, CURLUPART_HOST));
  return {.origin = fmt::format("{}://{}{}", UrlPart(url, CURLUPART_SCHEME), host,
                                after(":", UrlPart(url, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT))),
          .host = host,
          .port = UrlPart(url, CURLUPART_PORT, CURLU_DEFAULT_PORT),
          .target = UrlPart(url, CURLUPART_PATH) + after("?", UrlPart(url, CURLUPART_QUERY)),
          .user = UrlPart(url, CURLUPART_USER, CURLU_URLDECODE),
          .password = UrlPart(url, CURLUPART_PASSWORD, CURLU_URLDECODE)};
}

}  // namespace nightjar
