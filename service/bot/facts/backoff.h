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

  // The first five retries come within the poll interval, and the rest within four, unless the other side `asked` for
  // more.
  void Fail(Instant now, std::chrono::milliseconds poll_interval, std::chrono::milliseconds asked = {}) {
    constexpr int kPromptRetries = 5;
    const std::chrono::milliseconds doubling(int64_t{500} << std::min(failures++, 20));
    not_before =
        now + std::max(asked, std::min(doubling, failures <= kPromptRetries ? poll_interval / 2 : poll_interval * 4));
  }
};

}  // namespace nightjar
