#pragma once

#include <algorithm>
#include <chrono>

namespace nightjar {

using Instant = std::chrono::time_point<std::chrono::system_clock, std::chrono::milliseconds>;

inline Instant InstantNow() { return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()); }
inline Instant InstantOf(int64_t seconds) { return Instant(std::chrono::seconds(seconds)); }
inline int64_t SecondsOf(Instant instant) {
  return std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch().count();
}

// When something may be tried next.
struct Backoff {
  Instant not_before;
  int failures = 0;
  bool refused = false;  // The last failure was about this request alone, and no sign of an outage.

  bool Due(Instant now) const { return now >= not_before; }

  // Exponential back-off. The first five retries come within half the poll interval, and the rest within four
  // intervals, unless the other side `asked` for more.
  void Fail(Instant now, std::chrono::milliseconds poll_interval, std::chrono::milliseconds asked = {}) {
    constexpr std::chrono::milliseconds kFirstWait(500);
    constexpr int kMostDoublings = 20;
    constexpr int kPromptRetries = 5;
    constexpr int kLongestWaitInPolls = 4;
    const std::chrono::milliseconds doubled = kFirstWait * (int64_t{1} << std::min(failures, kMostDoublings));
    ++failures;
    const auto longest = failures <= kPromptRetries ? poll_interval / 2 : poll_interval * kLongestWaitInPolls;
    not_before = now + std::max(asked, std::min(doubled, longest));
  }
};

}  // namespace nightjar
