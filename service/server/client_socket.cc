#include "server/client_socket.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <utility>

#include "base/text.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxHeadBytes = 32 << 10;
constexpr size_t kMaxLineBytes = 8000;
constexpr size_t kMaxHeaders = 100;
// httplib matches paths with std::regex, which takes stack for every character.
constexpr size_t kMaxPathBytes = 1024;
// With room to spare below 1,024 descriptors, the usual limit of a process.
constexpr size_t kMaxSockets = 512;
constexpr auto kHeadTime = 10s;
constexpr size_t kMaxGatheredBytes = 64 << 10;

bool AcceptsGzip(std::string_view encodings) {
  const std::vector<std::string_view> choices = Split(encodings, ',');
  return std::any_of(choices.begin(), choices.end(), [](std::string_view choice) {
    const bool refused =
        choice.find('=') != std::string::npos && choice.find_first_of("123456789") == std::string::npos;
    return Lower(Trim(choice.substr(0, choice.find(';')))) == "gzip" && !refused;
  });
}

// The head as httplib may see it, or a status. It would parse Range with std::regex, and it prefers Brotli, at a
// quality that costs seconds for one reply.
int VetHead(std::string_view head, std::string& vetted) {
  const std::vector<std::string_view> lines = Split(head, '\n');
  const std::string_view request_line = lines.front();
  if (request_line.size() > kMaxLineBytes || std::min(request_line.find('?'), request_line.size()) > kMaxPathBytes) {
    return 414;
  }
  if (lines.size() > kMaxHeaders + 3) return 431;
  std::set<std::string> framing;
  for (const std::string_view line : lines) {
    if (line.size() > kMaxLineBytes) return 431;
    const std::string name = Lower(Trim(line.substr(0, line.find(':'))));
    // A proxy in front may believe the other one, and part of a body would pass for a request (RFC 9112, 6.3).
    if ((name == "content-length" || name == "transfer-encoding") && !framing.insert(name).second) return 400;
    if (name == "accept-encoding") {
      if (AcceptsGzip(line.substr(line.find(':') + 1))) vetted.append("Accept-Encoding: gzip\r\n");
    } else if (!line.empty() && name != "range") {
      vetted.append(line).append("\n");
    }
  }
  return 200;
}

}  // namespace

ClientSocket::~ClientSocket() { close(descriptor_); }

void ClientSocket::Interrupt() const { shutdown(descriptor_, SHUT_RDWR); }

bool ClientSocket::Wait(short event, Clock::time_point until) {
  pollfd watched{descriptor_, event, 0};
  int ready = -1;
  waiting_ = true;
  do {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now());
    ready = left <= 0ms ? 0 : poll(&watched, 1, static_cast<int>(left.count()));
  } while (ready < 0 && errno == EINTR);
  waiting_ = false;
  return ready > 0;
}

bool ClientSocket::Fill(Clock::time_point until) {
  char chunk[32 << 10];
  input_.erase(0, std::exchange(consumed_, 0));
  while (Clock::now() < until) {
    const ssize_t count = recv(descriptor_, chunk, sizeof chunk, MSG_DONTWAIT);
    if (count > 0) input_.append(chunk, count);
    if (count >= 0) return count > 0;
    if ((errno != EAGAIN && errno != EINTR) || !Wait(POLLIN, until)) break;
  }
  return false;
}

int ClientSocket::ReadHead(std::chrono::milliseconds request_time) {
  const auto head_time = std::min<std::chrono::milliseconds>(request_time, kHeadTime);
  began_ = Clock::now().time_since_epoch().count();
  input_.erase(0, std::exchange(consumed_, 0));
  favoured_ = false;
  idle_ = input_.empty();
  const bool came = !input_.empty() || Fill(Clock::now() + head_time);
  idle_ = false;
  if (!came) return 0;
  const Clock::time_point start = Clock::now();
  began_ = start.time_since_epoch().count();
  deadline_ = start + request_time;
  size_t end = 0;
  while ((end = input_.find("\r\n\r\n")) == std::string::npos && input_.size() <= kMaxHeadBytes) {
    if (!Fill(start + head_time)) return Clock::now() >= start + head_time ? 408 : 0;
  }
  if (end > kMaxHeadBytes) return input_.find('\n') > kMaxLineBytes ? 414 : 431;
  std::string head;
  const int status = VetHead(std::string_view(input_).substr(0, end + 4), head);
  input_.replace(0, end + 4, head);
  allowed_ = buffered_head_ = head.size();
  return status;
}

ssize_t ClientSocket::Read(char* data, size_t size) {
  // A "100 Continue" must be out before the body can come.
  if (allowed_ == 0 || (consumed_ == input_.size() && (!Flush() || !Fill(deadline_)))) return -1;
  const size_t count = input_.copy(data, std::min(size, allowed_), consumed_);
  consumed_ += count;
  allowed_ -= count;
  buffered_head_ -= std::min(buffered_head_, count);
  return static_cast<ssize_t>(count);
}

bool ClientSocket::Send(std::string_view data) {
  if (!data.empty() && std::exchange(sent_first_byte_, false)) data.remove_prefix(1);
  const Clock::time_point until = std::max(deadline_, Clock::now() + kHeadTime);
  while (!broken_ && !data.empty()) {
    const ssize_t count = send(descriptor_, data.data(), data.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    broken_ = count < 0 && ((errno != EAGAIN && errno != EINTR) || !Wait(POLLOUT, until));
    data.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return !broken_;
}

bool ClientSocket::Write(std::string_view data) {
  if (data.size() > kMaxGatheredBytes) return Flush() && Send(data);
  output_ += data;
  return !broken_;
}

bool ClientSocket::Flush() { return Send(std::exchange(output_, {})); }

bool ClientSocket::Abandoned() {
  const auto events = [&] {
    pollfd watched{descriptor_, POLLRDHUP, 0};
    return poll(&watched, 1, 0) > 0 ? watched.revents : 0;
  };
  if (events() == 0) return false;
  // A client that has only finished sending looks like one that has gone, until it is sent something. Every reply
  // begins with "HTTP".
  if (!sent_first_byte_) sent_first_byte_ = send(descriptor_, "H", 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
  return (events() & (POLLHUP | POLLERR)) != 0;
}

void ClientSocket::Linger() {
  shutdown(descriptor_, SHUT_WR);
  const Clock::time_point until = Clock::now() + 5s;
  do {
    input_.clear();
    consumed_ = 0;
  } while (Fill(std::min(until, Clock::now() + 500ms)));
}

bool OpenSockets::Add(ClientSocket* socket) {
  const std::lock_guard lock(mutex_);
  if (sockets_.size() >= kMaxSockets) {
    const auto slowest =
        std::min_element(sockets_.begin(), sockets_.end(),
                         [](const ClientSocket* a, const ClientSocket* b) { return a->Claim() < b->Claim(); });
    if (!(*slowest)->Waiting()) return false;
    (*slowest)->Interrupt();
    sockets_.erase(slowest);
  }
  sockets_.push_back(socket);
  return true;
}

void OpenSockets::Remove(ClientSocket* socket) {
  const std::lock_guard lock(mutex_);
  sockets_.remove(socket);
}

void OpenSockets::Interrupt(bool all) {
  const std::lock_guard lock(mutex_);
  for (const ClientSocket* socket : sockets_) {
    if (all || socket->Idle()) socket->Interrupt();
  }
}

}  // namespace nightjar
