#pragma once

#include <chrono>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/url.h"

namespace nightjar {

struct NetworkOptions {
  std::string ca_file;                        // Trusted instead of the system's authorities.
  std::string proxy;                          // "http://user:password@host:port"
  std::chrono::milliseconds timeout{30'000};  // How long the server may be silent.
};

using HttpHeaders = std::map<std::string, std::string>;

struct HttpCall {
  std::string method = "GET";
  std::string url;  // Already percent-encoded.
  HttpHeaders headers;
  std::string body;
  size_t max_reply_bytes = size_t{256} << 20;
};

struct HttpReply {
  int status = 0;
  HttpHeaders headers;  // Names in lower case.
  std::string body;

  bool Ok() const { return status >= 200 && status < 300; }
  // Empty if absent.
  std::string Header(const std::string& name) const;
};

// No whole reply came.
class NetworkError : public std::runtime_error {
 public:
  NetworkError(const std::string& message, bool sent, bool silent = false, std::string body = "")
      : std::runtime_error(message), maybe_sent(sent), timed_out(silent), partial_body(std::move(body)) {}

  bool maybe_sent;  // False only if the server cannot have seen the request.
  bool timed_out;
  std::string partial_body;  // What came before the reply broke off.
};

// One request by libcurl, never retried. TLS is verified. Redirects are followed within the origin only, with the same
// method and body, so that credentials reach no other host. Thread-safe.
HttpReply SendHttp(const HttpCall& call, const NetworkOptions& options);

}  // namespace nightjar
