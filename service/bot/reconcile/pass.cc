#include "bot/reconcile/pass.h"

#include <utility>

#include "base/log.h"
#include "bot/reconcile/perf_recorder.h"
#include "forge/forge_error.h"
#include "warehouse/errors.h"

namespace nightjar {
namespace {

// How long the other side asked us to wait.
std::chrono::milliseconds WaitAskedBy(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const ForgeError*>(&error)) return refusal->wait;
  if (const auto* quota = dynamic_cast<const WarehouseQuotaError*>(&error)) return quota->wait;
  return {};
}

// Shows in the repository's health what is under way, while it lives.
class BusyScope {
 public:
  BusyScope(WatchedRepo& repo, RepoHealth::Busy busy) : repo_(repo) {
    repo_.UpdateHealth([&](RepoHealth& health) { outer_ = std::exchange(health.busy, busy); });
  }
  BusyScope(const BusyScope&) = delete;
  BusyScope& operator=(const BusyScope&) = delete;
  ~BusyScope() {
    repo_.UpdateHealth([&](RepoHealth& health) { health.busy = outer_; });
  }

 private:
  WatchedRepo& repo_;
  std::optional<RepoHealth::Busy> outer_;
};

}  // namespace

Pass::Pass(WatchedRepo& watched, PassHost host) : repo(watched), host_(std::move(host)) {
  NIGHTJAR_PERF(perf = std::make_shared<PerfRecorder>(host_));
}

void Pass::Begin(Instant now) {
  began_ = now;
  host_began_ = host_.clock();
}

Instant Pass::Now() const {
  return began_ + std::chrono::floor<std::chrono::milliseconds>(host_.clock() - host_began_);
}

bool Pass::Attempt(const char* stage, Backoff& backoff, const std::function<void()>& work) {
  const BusyScope busy(repo, {stage, Now()});
  try {
    work();
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const ForgeError*>(&error);
    backoff.Fail(Now(), repo.shared.config.poll_interval, WaitAskedBy(error));
    backoff.refused = refusal != nullptr && !refusal->IsOutage();
    if (repo.Stopping()) return false;
    Log(LogLevel::kWarning, "stage failed",
        {{"repo", repo.config.name}, {"stage", stage}, {"error", error.what()}, {"tries", backoff.failures}});
    repo.UpdateHealth([&](RepoHealth& health) { health.errors[stage] = Redact(error.what()); });
    return false;
  }
  if (std::exchange(backoff.failures, 0) > 0) {
    repo.UpdateHealth([&](RepoHealth& health) { health.errors.erase(stage); });
  }
  return true;
}

}  // namespace nightjar
