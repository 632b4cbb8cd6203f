#pragma once

#include <atomic>
#include <cstddef>

#include "server/http.h"

namespace nightjar {

// The bytes of replies that their readers have yet to take. A reply may have half of what is free (a dynamic threshold,
// as in a switch's shared buffer), so large ones always leave room for smaller ones. Thread-safe. It must outlive the
// shares that it gives.
class ReplyBudget {
 public:
  // A reply this small needs no share; the limit on connections bounds those.
  static constexpr size_t kFreeBytes = 256 << 10;

  explicit ReplyBudget(size_t bytes) : bytes_(bytes) {}

  // Both throw HttpError: 413 for a reply that could never fit, and 429 for one that does not fit now.
  void RequireRoom(size_t reply_bytes) const { RequireRoom(reply_bytes, held_); }
  Hold Take(size_t reply_bytes);

 private:
  void RequireRoom(size_t reply_bytes, size_t held) const;

  const size_t bytes_;
  std::atomic<size_t> held_ = 0;
};

// The 413 for an answer that needs more than `limit_bytes`.
HttpError TooLargeWithoutToken(size_t limit_bytes);

}  // namespace nightjar
