#include "base/memory.h"

#include <atomic>
#include <cstdlib>
#include <new>

namespace nightjar {
namespace {

std::atomic<std::chrono::steady_clock::time_point> last_failed_allocation{std::chrono::steady_clock::time_point::min()};

}  // namespace

void NoteFailedAllocations() {
  std::set_new_handler([] {
    last_failed_allocation = std::chrono::steady_clock::now();
    throw std::bad_alloc();
  });
}

bool IsOutOfMemory(std::chrono::steady_clock::time_point now) {
  // Long enough for a probe that comes every few seconds to see it.
  constexpr std::chrono::seconds kRemembered(15);
  constexpr size_t kTrialBytes = size_t{16} << 20;
  if (last_failed_allocation.load() > now - kRemembered) return true;
  // Never touched, so it costs no page. Volatile, or the compiler may take it for granted.
  void* volatile trial = std::malloc(kTrialBytes);
  const bool refused = trial == nullptr;
  std::free(trial);
  return refused;
}

}  // namespace nightjar
