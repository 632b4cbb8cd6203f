#include "git/timed_stream.h"

#include <fmt/format.h>
#include <git2/sys/stream.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <utility>

#include "base/url.h"
#include "git/handle.h"

#if __has_include(<git2/sys/errors.h>)
#include <git2/sys/errors.h>
#endif

namespace nightjar {
namespace {

// libgit2 passes no context to a stream, but it uses one only on the thread that fetches.
thread_local StreamLimits* current_limits = nullptr;

struct TimedStream : git_stream {
  std::string host, port;
  int descriptor = -1;
};

TimedStream& Timed(git_stream* stream) { return *static_cast<TimedStream*>(stream); }

int FailStream(const TimedStream& stream, std::string_view cause) {
  git_error_set_str(GIT_ERROR_NET, fmt::format("{}:{}: {}", stream.host, stream.port, cause).c_str());
  return -1;
}

int FailStream(const TimedStream& stream, int error_number) {
  return FailStream(stream, std::generic_category().message(error_number));
}

// Negative, with libgit2's error set, if the socket did not become ready. `share` is of the timeout.
int AwaitSocket(const TimedStream& stream, short event, double share = 1) {
  constexpr int kSliceMilliseconds = 100;
  if (current_limits == nullptr) return FailStream(stream, "no fetch is under way");
  if (stream.descriptor < 0) return FailStream(stream, EBADF);
  const FetchOptions& options = current_limits->options;
  const std::chrono::duration<double> patience = options.timeout * share;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (pollfd wanted{stream.descriptor, event, 0};;) {
    if (options.cancelled && options.cancelled()) return FailStream(stream, current_limits->gave_up = "cancelled");
    const int ready = poll(&wanted, 1, kSliceMilliseconds);
    if (ready > 0) return 0;
    if (ready < 0 && errno != EINTR) return FailStream(stream, errno);
    if (std::chrono::steady_clock::now() >= deadline) {
      return FailStream(stream,
                        current_limits->gave_up = fmt::format("{} was silent for {} s", stream.host, patience.count()));
    }
  }
}

int CloseStream(git_stream* stream) {
  if (Timed(stream).descriptor >= 0) close(std::exchange(Timed(stream).descriptor, -1));
  return 0;
}

int ConnectTo(TimedStream& stream, const addrinfo& address) {
  // An address that drops packets must leave time for the next.
  constexpr double kShareOfTimeout = 0.25;
  stream.descriptor = socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (stream.descriptor < 0) return FailStream(stream, errno);
  const int on = 1;
  setsockopt(stream.descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  if (connect(stream.descriptor, address.ai_addr, address.ai_addrlen) < 0 && errno != EINPROGRESS) {
    return FailStream(stream, errno);
  }
  if (AwaitSocket(stream, POLLOUT, kShareOfTimeout) < 0) return -1;
  int error_number = 0;
  socklen_t size = sizeof(error_number);
  getsockopt(stream.descriptor, SOL_SOCKET, SO_ERROR, &error_number, &size);
  if (error_number != 0) return FailStream(stream, error_number);
  current_limits->gave_up.clear();
  return 0;
}

// libgit2 can be told to follow no redirect to another host, but another port may be another server too.
// A move from plain HTTP to TLS is none.
bool MayBeSentToken(const TimedStream& stream, const FetchOptions& options) {
  const auto is_at = [&](const std::string& url) { return !url.empty() && ParseUrl(url).port == stream.port; };
  return is_at(options.url) || is_at(options.proxy) || (ParseUrl(options.url).port == "80" && stream.port == "443");
}

int ConnectStream(git_stream* base) {
  TimedStream& stream = Timed(base);
  if (current_limits == nullptr) return FailStream(stream, "no fetch is under way");
  if (current_limits->options.token_unasked && !MayBeSentToken(stream, current_limits->options)) {
    return FailStream(stream, current_limits->gave_up = "the server redirects to another port; set clone_url to that");
  }
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(stream.host.c_str(), stream.port.c_str(), &hints, &found); code != 0) {
    return FailStream(stream, gai_strerror(code));
  }
  const GitHandle<addrinfo, freeaddrinfo> addresses(found);
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    if (ConnectTo(stream, *address) == 0) return 0;
    CloseStream(base);
  }
  return -1;
}

template <typename Transfer>
ssize_t WhenReady(const TimedStream& stream, short event, const Transfer& transfer) {
  while (AwaitSocket(stream, event) == 0) {
    if (const ssize_t moved = transfer(); moved >= 0) return moved;
    if (errno != EAGAIN && errno != EINTR) return FailStream(stream, errno);
  }
  return -1;
}

ssize_t ReadStream(git_stream* stream, void* data, size_t size) {
  return WhenReady(Timed(stream), POLLIN, [&] { return recv(Timed(stream).descriptor, data, size, 0); });
}

ssize_t WriteStream(git_stream* stream, const char* data, size_t size, int) {
  // After a failure in a tunnel, TLS says goodbye on a closed socket. An error here would hide the real one.
  if (Timed(stream).descriptor < 0) return static_cast<ssize_t>(size);
  return WhenReady(Timed(stream), POLLOUT, [&] { return send(Timed(stream).descriptor, data, size, MSG_NOSIGNAL); });
}

void FreeStream(git_stream* stream) {
  CloseStream(stream);
  delete &Timed(stream);
}

int NewStream(git_stream** made, const char* host, const char* port) {
  *made = new TimedStream{{.version = GIT_STREAM_VERSION,
                           .connect = ConnectStream,
                           .read = ReadStream,
                           .write = WriteStream,
                           .close = CloseStream,
                           .free = FreeStream},
                          host,
                          port};
  return 0;
}

}  // namespace

void RegisterTimedStream() {
  git_stream_registration registration{.version = GIT_STREAM_VERSION, .init = NewStream};
  CheckGit(git_stream_register(GIT_STREAM_STANDARD, &registration), "cannot start libgit2");
}

StreamLimits::StreamLimits(const FetchOptions& of) : options(of) { current_limits = this; }

StreamLimits::~StreamLimits() { current_limits = nullptr; }

}  // namespace nightjar
