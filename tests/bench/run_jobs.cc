// Reconciles a store's first repository until nothing waits, at a fixed time, so that every run does the same work.
// Usage: run_jobs CONFIG [UNIX_TIME]. Prints how often each stage was called. With no time, it only opens the store.
#include <fmt/format.h>

#include <chrono>
#include <string>

#include "base/stages.h"
#include "bot/reconcile/perf_recorder.h"
#include "bot/reconcile/reconciler.h"
#include "bot/reconcile/service.h"

int main(int argc, char** argv) {
  using namespace nightjar;
  constexpr int kMostPasses = 20;
  if (argc != 2 && argc != 3) return 2;
  Config config = ReadConfig(argv[1]);
  ReadSecrets(config);
  const Time now = argc == 2 ? Now() : std::stoll(argv[2]);
  Service service(std::move(config), {}, now);
  if (argc == 2) return 0;
  WatchedRepo& repo = *service.repos().front();

  // The clock costs as much to read as the real one, but runs too slowly to end a pass or change a stored time.
  PassHost host{[] { return std::chrono::steady_clock::now().time_since_epoch() / 1000; }};
  NIGHTJAR_PERF(host.sink = WritePerfEvent);
  Reconciler reconciler(repo, service.OutletsFor(repo), host);
  for (int pass = 0; pass == 0 || repo.Health().waiting > 0; ++pass) {
    reconciler.Reconcile(InstantOf(now + pass));
    if (pass == kMostPasses || !repo.Health().errors.empty()) return 1;
  }
  for (const StageTotal& total : StageTotals()) fmt::print("{} {}\n", Name(total.stage), total.calls);
}
