#include "forge/throttle.h"

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "base/time.h"
#include "forge/forge_error.h"

namespace nightjar {

using namespace std::chrono_literals;

void Throttle::RefuseIfPaused(Clock::time_point now) const {
  if (now >= paused_until_) return;
  throw ForgeError(ForgeError::Kind::kRateLimited, "waiting for a rate limit to end",
                   std::chrono::ceil<std::chrono::milliseconds>(paused_until_ - now));
}

int Throttle::WritesInLastHour(Clock::time_point now) {
  while (!writes_.empty() && writes_.front() + 1h <= now) writes_.pop_front();
  return static_cast<int>(writes_.size());
}

bool Throttle::IsShortOfWrites() {
  const std::lock_guard lock(mutex_);
  return settings_.writes_per_hour > 0 && 6 * WritesInLastHour(Clock::now()) >= 5 * settings_.writes_per_hour;
}

void Throttle::Admit(const std::string& method) {
  std::unique_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  RefuseIfPaused(now);
  if (method == "GET") return;
  if (settings_.writes_per_hour > 0) {
    if (WritesInLastHour(now) >= settings_.writes_per_hour) {
      throw ForgeError(ForgeError::Kind::kRateLimited, "this hour's share of writes is used up",
                       std::chrono::ceil<std::chrono::milliseconds>(writes_.front() + 1h - now));
    }
    writes_.push_back(now);
  }
  const Clock::time_point turn = std::max(now, next_write_);
  next_write_ = turn + settings_.write_interval;
  lock.unlock();
  std::this_thread::sleep_until(turn);
  lock.lock();
  RefuseIfPaused(Clock::now());
}

std::optional<std::chrono::milliseconds> Throttle::Observe(const HttpReply& reply) {
  // GitHub's limit on new content can also come as a failed validation.
  const bool too_quick = reply.status == 422 && reply.body.find("submitted too quickly") != std::string::npos;
  const bool refused = reply.status == 403 || reply.status == 429 || too_quick;
  const auto retry_after = ParseInteger(reply.Header("retry-after"));
  const auto reset = ParseInteger(reply.Header("x-ratelimit-reset"));
  const std::lock_guard lock(mutex_);
  std::optional<int64_t> seconds;
  if (retry_after && (refused || reply.status == 503)) {
    seconds = retry_after;
  } else if (reply.Header("x-ratelimit-remaining") == "0" && reset) {
    // Also after a success that used the last of the quota: the next call would only be refused.
    seconds = *reset - Now();
  } else if (reply.status == 429 || too_quick ||
             (refused && Lower(reply.body).find("rate limit") != std::string::npos)) {
    seconds = int64_t{60} << std::min(unexplained_limits_++, 6);
  }
  if (reply.Ok()) unexplained_limits_ = 0;
  if (!seconds) return std::nullopt;
  const std::chrono::seconds pause(std::clamp<int64_t>(*seconds, 1, kSecondsPerDay));
  paused_until_ = std::max(paused_until_, Clock::now() + pause);
  return refused ? std::optional(pause) : std::nullopt;
}

}  // namespace nightjar
