#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>

namespace nightjar {

// A client's connection, with a deadline on every wait and a cap on every read. Closes when destroyed.
class ClientSocket {
 public:
  using Clock = std::chrono::steady_clock;

  explicit ClientSocket(int descriptor) : descriptor_(descriptor) {}
  ClientSocket(const ClientSocket&) = delete;
  ~ClientSocket();

  // Buffers the next request's line and headers. Returns 200, a status to refuse it with, or 0 if no request came.
  int ReadHead(std::chrono::milliseconds request_time);
  // Serves the head, then only as much as AllowBody has allowed. Negative on failure.
  ssize_t Read(char* data, size_t size);
  void AllowBody(size_t bytes) { allowed_ = buffered_head_ + bytes; }
  bool TimedOut() const { return Clock::now() >= deadline_; }

  // Output is gathered, so that a small reply leaves in one piece; a large one is sent without a copy. Both are false
  // once anything could not be sent.
  bool Write(std::string_view data);
  bool Flush();
  // True if the client will not read the reply. For use before any of that has been written.
  bool Abandoned();
  // For the current request.
  void Favour() { favoured_ = true; }
  // Reads on for a moment: closing with a body unread would reset the connection before the client has seen the reply.
  void Linger();

  int Descriptor() const { return descriptor_; }

  // From any thread.
  void Interrupt() const;
  bool Idle() const { return idle_; }
  // True if it is the client that is holding things up.
  bool Waiting() const { return waiting_; }
  // The least is closed first: one that is waiting, a stranger's, and the one whose request began first.
  std::tuple<bool, bool, Clock::rep> Claim() const { return {!waiting_, favoured_.load(), began_.load()}; }

 private:
  bool Wait(short event, Clock::time_point until);
  bool Fill(Clock::time_point until);
  bool Send(std::string_view data);

  const int descriptor_;
  std::string input_;
  size_t consumed_ = 0;
  size_t buffered_head_ = 0;
  size_t allowed_ = 0;
  std::string output_;
  bool sent_first_byte_ = false;  // Of the next reply; see Abandoned.
  bool broken_ = false;
  Clock::time_point deadline_;
  std::atomic<bool> idle_ = false;
  std::atomic<bool> waiting_ = false;
  std::atomic<bool> favoured_ = false;
  std::atomic<Clock::rep> began_ = 0;
};

// The open connections. When they are too many, the one that has kept us waiting longest makes room. Thread-safe.
class OpenSockets {
 public:
  // False if all of the others are being served.
  bool Add(ClientSocket* socket);
  void Remove(ClientSocket* socket);
  // Ends those that are between requests, or with `all` every one.
  void Interrupt(bool all);

 private:
  std::mutex mutex_;
  std::list<ClientSocket*> sockets_;
};

}  // namespace nightjar
