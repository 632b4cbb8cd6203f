#include "server/lane.h"

#include <chrono>
#include <iterator>

namespace nightjar {

Hold Lane::Enter(const std::function<void()>& check) {
  constexpr std::chrono::milliseconds kCheckInterval(50);
  std::unique_lock lock(mutex_);
  if (line_.size() >= places_ + most_waiting_) return nullptr;
  const auto own = line_.emplace(line_.end());
  lock.unlock();
  Hold turn(this, [this, own](void*) {
    const std::lock_guard leaving(mutex_);
    line_.erase(own);
    if (line_.size() >= places_) std::next(line_.begin(), static_cast<ptrdiff_t>(places_) - 1)->notify_one();
  });
  const auto has_turn = [&] { return static_cast<size_t>(std::distance(line_.begin(), own)) < places_; };
  for (;;) {
    check();
    std::unique_lock waiting(mutex_);
    if (own->wait_for(waiting, kCheckInterval, has_turn)) return turn;
  }
}

}  // namespace nightjar
