#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <optional>

#include "base/http_client.h"
#include "forge/settings.h"

namespace nightjar {

// Keeps the calls that share a quota within the forge's rate limits. Thread-safe.
class Throttle {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Throttle(const ForgeSettings& settings) : settings_(settings) {}

  // Throws ForgeError while the forge has asked for a pause, and for a write once the hour's are used up. Otherwise
  // returns, for a write once its turn has come.
  void Admit(const std::string& method);
  // True once five sixths of the hour's writes are used.
  bool IsShortOfWrites();
  // Learns from a reply. Returns the pause if the reply is a rate limit.
  std::optional<std::chrono::milliseconds> Observe(const HttpReply& reply);

 private:
  int WritesInLastHour(Clock::time_point now);
  void RefuseIfPaused(Clock::time_point now) const;

  const ForgeSettings& settings_;
  std::mutex mutex_;
  Clock::time_point paused_until_;
  Clock::time_point next_write_;
  std::deque<Clock::time_point> writes_;  // Of the last hour.
  int unexplained_limits_ = 0;
};

}  // namespace nightjar
