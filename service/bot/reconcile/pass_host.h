#pragma once

#include <chrono>
#include <functional>
#include <string_view>

namespace nightjar {

// What the host of a reconciler supplies.
struct PassHost {
  // Times each pass. It never goes back.
  std::function<std::chrono::nanoseconds()> clock = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  // Takes each event of a build with NIGHTJAR_PERF_METRICS.
  std::function<void(std::string_view json)> sink;
};

}  // namespace nightjar
