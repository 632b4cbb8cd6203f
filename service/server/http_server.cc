#include "server/http_server.h"

#include <fmt/format.h>
#include <httplib.h>
#include <netinet/tcp.h>

#include <array>
#include <functional>

#include "base/error.h"
#include "base/text.h"
#include "server/client_socket.h"

namespace nightjar {
namespace {

// A body this small needs no share of the budget, so that ordinary webhooks always get through.
constexpr size_t kFreeBodyBytes = 256 << 10;
// The bodies of one kind of sender may together take this many times the limit for one.
constexpr size_t kLargeBodiesAtOnce = 4;
// Raw bytes that may pass without yielding any of the body, as in an endless chunk header.
constexpr size_t kMaxFramingBytes = 128 << 10;
constexpr int kMaxUnsentBytes = 256 << 10;

// The request that this thread is serving.
struct Exchange {
  ClientSocket* socket = nullptr;
  bool in_step = false;  // All of it was read, so the next bytes are another request.
  std::atomic<size_t>* budget = nullptr;
  size_t charged = 0;
  Hold until_encoded, until_sent;
};
thread_local Exchange current;

// Newer httplib has more pure virtuals, so none of these says "override".
class SocketStream final : public httplib::Stream {
 public:
  explicit SocketStream(ClientSocket& socket) : socket_(socket) {}

  // NOLINTBEGIN(modernize-use-override)
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
  void get_remote_ip_and_port(std::string&, int&) const {}
  void get_local_ip_and_port(std::string&, int&) const {}
  socket_t socket() const { return socket_.Descriptor(); }
  ssize_t read(char* data, size_t size) { return socket_.Read(data, size); }
  ssize_t write(const char* data, size_t size) {
    // The headers state the body's length, so by now it is compressed.
    current.until_encoded.reset();
    return socket_.Write({data, size}) ? static_cast<ssize_t>(size) : -1;
  }
  // NOLINTEND(modernize-use-override)

 private:
  ClientSocket& socket_;
};

using EnqueueResult = decltype(std::declval<httplib::TaskQueue&>().enqueue({}));

// A thread for each connection: with a fixed pool, idle clients would hold every worker.
class ThreadPerSocket final : public httplib::TaskQueue {
 public:
  explicit ThreadPerSocket(OpenSockets& sockets) : sockets_(sockets) {}

  EnqueueResult enqueue(std::function<void()> serve) override {
    ++running_;
    try {
      std::thread([this, serve] {
        serve();
        --running_;
      }).detach();
    } catch (const std::system_error&) {
      // Out of threads: this one is served here, and the backlog holds the rest.
      serve();
      --running_;
    }
    return static_cast<EnqueueResult>(true);
  }

  void shutdown() override {
    const auto give_up = std::chrono::steady_clock::now() + std::chrono::seconds(8);
    while (running_ > 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      sockets_.Interrupt(std::chrono::steady_clock::now() > give_up);
    }
  }

 private:
  OpenSockets& sockets_;
  std::atomic<int> running_ = 0;
};

bool HasBody(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") && request.get_header_value("Content-Length") != "0");
}

std::string ReadBody(const httplib::Request& request, const httplib::ContentReader* reader, size_t limit,
                     std::atomic<size_t>& budget) {
  if (reader == nullptr || !HasBody(request)) return "";
  if (request.is_multipart_form_data()) {
    throw HttpError(415, "send the file itself as the body, as with curl --data-binary");
  }
  const HttpError too_large(413, fmt::format("the body is over the limit of {} bytes", limit));
  std::string body;
  if (request.has_header("Content-Length")) {
    const auto length = ParseInteger(request.get_header_value("Content-Length"));
    if (!(length >= 0) || request.has_header("Transfer-Encoding")) {
      throw HttpError(400, "the body's length is not clear");
    }
    if (static_cast<size_t>(*length) > limit) throw HttpError(too_large);
    // Costs nothing until the bytes come, where growing would leave each smaller copy behind.
    body.reserve(*length);
  }
  bool crowded = false;
  current.budget = &budget;
  current.socket->AllowBody(kMaxFramingBytes);
  const bool whole = (*reader)([&](const char* data, size_t size) {
    if (size > 0) current.socket->AllowBody(kMaxFramingBytes);
    body.append(data, size);
    if (body.size() > kFreeBodyBytes) {
      current.charged += size;
      crowded = (budget += size) > kLargeBodiesAtOnce * limit;
    }
    return body.size() <= limit && !crowded;
  });
  if (body.size() > limit) throw HttpError(too_large);
  if (crowded) throw HttpError(429, "too many large bodies are arriving at once; try again");
  if (!whole && current.socket->TimedOut()) throw HttpError(408, "the body came too slowly");
  if (!whole) throw HttpError(400, "the body is cut short or wrongly encoded");
  current.in_step = true;
  return body;
}

void Fill(Response reply, httplib::Response& response) {
  current.until_encoded = std::move(reply.until_encoded);
  current.until_sent = std::move(reply.until_sent);
  response.status = reply.status;
  response.body = std::move(reply.body);
  if (reply.status != 304) response.set_header("Content-Type", reply.content_type);
  response.set_header("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
}

std::string_view FaultOfHead(int status) {
  if (status == 400) return "the body's length is not clear: Content-Length or Transfer-Encoding comes twice";
  return status == 408 ? "the headers came too slowly" : "the address or the headers are over the limit";
}

void Refuse(ClientSocket& socket, int status, std::string_view detail) {
  const Response problem = Problem(status, detail);
  socket.Write(fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                           status, ReasonPhrase(status), problem.content_type, problem.body.size(), problem.body));
  socket.Flush();
}

}  // namespace

class HttpServer::Engine final : public httplib::Server {
 public:
  Engine(const std::string& host, int wanted_port, std::chrono::milliseconds request_time, nightjar::Handler handler)
      : request_time_(request_time), handler_(std::move(handler)) {
    new_task_queue = [this] { return new ThreadPerSocket(sockets_); };
    Route();
    set_tcp_nodelay(true);
    // The default, SO_REUSEPORT, would let two services share the port without a word.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      // Otherwise the kernel would keep megabytes for each slow reader, outside any budget. Connections inherit it.
      setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMaxUnsentBytes, sizeof kMaxUnsentBytes);
    });
    port = wanted_port == 0 ? bind_to_any_port(host) : bind_to_port(host, wanted_port) ? wanted_port : -1;
    if (port < 0) {
      throw InputError(fmt::format("cannot listen on {}:{}; is it in use? Change `listen`", host, wanted_port));
    }
    // httplib's backlog is 5.
    ::listen(svr_sock_, 1024);
  }

  // httplib's own stop() does nothing until its loop has begun.
  void StopAccepting() {
    stopping_ = true;
    const socket_t listener = svr_sock_.exchange(INVALID_SOCKET);
    if (listener == INVALID_SOCKET) return;
    ::shutdown(listener, SHUT_RDWR);
    closed_listener_ = listener;
  }

  ~Engine() override {
    StopAccepting();
    if (closed_listener_ != INVALID_SOCKET) ::close(closed_listener_);
  }

  int port = 0;

 private:
  void Route() {
    const std::string any = R"([\s\S]*)";
    const auto with_body = [this](const httplib::Request& request, httplib::Response& response,
                                  const httplib::ContentReader& reader) { Serve(request, response, &reader); };
    const auto without_body = [this](const httplib::Request& request, httplib::Response& response) {
      Serve(request, response, nullptr);
    };
    Get(any, without_body).Options(any, without_body);
    Post(any, with_body).Put(any, with_body).Patch(any, with_body).Delete(any, with_body);
    // Without a body, httplib looks for the other kind of handler, and may first wait for one.
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (HasBody(request)) return HandlerResponse::Unhandled;
      Serve(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    set_exception_handler([](const httplib::Request&, httplib::Response& response, const std::exception_ptr&) {
      Fill(Problem(500, "the request could not be served"), response);
    });
    set_error_handler(HandlerWithResponse([](const httplib::Request&, httplib::Response& response) {
      if (response.body.empty()) Fill(Problem(response.status, "the request is not valid HTTP"), response);
      return HandlerResponse::Handled;
    }));
    set_post_routing_handler([this](const httplib::Request&, httplib::Response& response) {
      if (current.in_step && !stopping_) return;
      response.headers.erase("Keep-Alive");
      if (!response.has_header("Connection")) response.set_header("Connection", "close");
    });
  }

  void Serve(const httplib::Request& raw, httplib::Response& response, const httplib::ContentReader* reader) {
    current.in_step = !HasBody(raw);
    Request request{raw.method == "HEAD" ? "GET" : raw.method, raw.path};
    for (const auto& [name, value] : raw.params) {
      std::string& joined = request.query[name];
      joined += (joined.empty() ? "" : ",") + value;
    }
    request.header = [&](const std::string& name) { return raw.get_header_value(name); };
    request.read_body = [&](size_t limit, Sender sender) {
      return ReadBody(raw, reader, limit, budgets_[static_cast<size_t>(sender)]);
    };
    request.abandoned = [] { return current.socket->Abandoned(); };
    request.favour = [] { current.socket->Favour(); };
    Fill(handler_(request), response);
  }

  // The signature has grown between versions.
  template <typename Self>
  static bool ProcessRequest(Self& self, SocketStream& stream, bool& closed) {
    if constexpr (requires { self.process_request(stream, false, closed, nullptr); }) {
      return self.process_request(stream, false, closed, nullptr);
    } else {
      return self.process_request(stream, "", 0, "", 0, false, closed, nullptr);
    }
  }

  void Converse(ClientSocket& socket) {
    for (bool open = true; open;) {
      const int status = socket.ReadHead(request_time_);
      if (status == 0) return;
      current = {&socket};
      bool closed = false;
      SocketStream stream(socket);
      if (status != 200) Refuse(socket, status, FaultOfHead(status));
      const bool answered = status == 200 && ProcessRequest(*this, stream, closed);
      if (current.budget != nullptr) *current.budget -= current.charged;
      open = socket.Flush() && answered && !closed && current.in_step && !stopping_;
      current.until_encoded.reset();
      current.until_sent.reset();
      if (!current.in_step) socket.Linger();
    }
  }

  bool process_and_close_socket(socket_t descriptor) override {
    ClientSocket socket(descriptor);
    if (sockets_.Add(&socket)) {
      Converse(socket);
      sockets_.Remove(&socket);
    } else {
      Refuse(socket, 503, "too many requests are under way; try again");
    }
    return true;
  }

  const std::chrono::milliseconds request_time_;
  const nightjar::Handler handler_;
  OpenSockets sockets_;
  std::array<std::atomic<size_t>, 3> budgets_{};
  std::atomic<bool> stopping_ = false;
  // Closed only at the end, so that its number cannot be reused while the accepting thread may still hold it.
  std::atomic<socket_t> closed_listener_ = INVALID_SOCKET;
};

HttpServer::HttpServer(const std::string& host, int port, std::chrono::milliseconds request_time, Handler handler)
    : engine_(std::make_unique<Engine>(host, port, request_time, std::move(handler))) {}

HttpServer::~HttpServer() = default;

int HttpServer::Port() const { return engine_->port; }
void HttpServer::Run() { engine_->listen_after_bind(); }
void HttpServer::Stop() { engine_->StopAccepting(); }

}  // namespace nightjar
