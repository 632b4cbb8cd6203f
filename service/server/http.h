#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace nightjar {

// Who a body comes from. Each kind shares a memory budget of its own, so that none can crowd out nightlies.
enum class Sender { kStranger, kAuthorised, kFork };

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query;  // A repeated parameter's values are joined by commas.
  std::function<std::string(const std::string& name)> header;
  // Once only. Throws HttpError past `limit` bytes, counted after decoding.
  std::function<std::string(size_t limit, Sender sender)> read_body;
  // True once the client has closed its connection. It costs a system call.
  std::function<bool()> abandoned;
  // Says that its token is good, so that strangers' connections are closed first when there are too many.
  std::function<void()> favour;
};

// A share of something scarce, which goes back when its last copy is destroyed.
using Hold = std::shared_ptr<void>;

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  std::map<std::string, std::string> headers;
  Hold until_encoded;  // The server keeps it until the body has been compressed,
  Hold until_sent;     // and this until the client has taken all of it.
};

using Handler = std::function<Response(const Request&)>;

class HttpError : public std::runtime_error {
 public:
  HttpError(int code, const std::string& detail) : std::runtime_error(detail), status(code) {}
  int status;
};

// An RFC 9457 problem document.
Response Problem(int status, std::string_view detail);
std::string_view ReasonPhrase(int status);

}  // namespace nightjar
