#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

#include "server/http.h"

namespace nightjar {

// A few places to work in, and a bounded queue for them, first come first served. Thread-safe. It must outlive the
// turns that it gives.
class Lane {
 public:
  Lane(size_t places, size_t most_waiting) : places_(places), most_waiting_(most_waiting) {}

  // Waits for a turn; null if the queue is full. Meanwhile it calls `check` now and then, which may throw to give up.
  Hold Enter(const std::function<void()>& check);

 private:
  const size_t places_;
  const size_t most_waiting_;
  std::mutex mutex_;
  std::list<std::condition_variable> line_;  // The first `places_` have their turn.
};

}  // namespace nightjar
