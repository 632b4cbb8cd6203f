#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <thread>

#include "base/embedded.h"
#include "base/log.h"
#include "base/memory.h"
#include "bot/reconcile/service.h"
#include "cli/commands.h"
#include "git/faults.h"
#include "server/http_server.h"
#include "server/router.h"
#include "store/lease.h"

namespace nightjar {
namespace {

void ShowDryRun(std::string_view what, std::string_view text) { Print(fmt::format("--- would {}\n{}\n", what, text)); }

// Left alone, glibc raises its mmap and trim thresholds to fit the largest block yet freed, and then each thread's
// arena keeps its peak for ever. Setting one threshold holds both still.
void ReturnFreedMemory() {
  constexpr int kOwnMappingBytes = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, kOwnMappingBytes);
}

int Serve(const std::string& config_path, bool dry_run) {
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A closed socket or a file at its size limit is an error to handle, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  ReturnFreedMemory();
  NoteFailedAllocations();

  std::vector<std::string> arguments = {"serve", "--config", config_path};
  if (dry_run) arguments.emplace_back("--dry-run");
  RestartOnMirrorFaults(std::move(arguments));

  Config read = ReadConfig(config_path);
  ReadSecrets(read);
  SetLogLevel(read.log_level);
  RequireOwnSessions(read.database);
  Service service(std::move(read), dry_run ? ShowDryRun : DryRunSink());
  const Config& config = service.config();
  Readers readers(config.limits);
  HttpServer server(config.host, config.port, config.limits.request_time,
                    [&](const Request& request) { return Route(service, readers, request); });
  service.Start();
  Log(LogLevel::kInfo, "listening", {{"host", config.host}, {"port", server.Port()}, {"version", Version()}});

  std::atomic<bool> asked_to_stop = false;
  bool failed = false;
  std::thread accepting([&] {
    server.Run();
    failed = !asked_to_stop;
    if (failed) kill(getpid(), SIGTERM);
  });
  int signal_number = 0;
  sigwait(&stop_signals, &signal_number);
  asked_to_stop = true;
  Log(LogLevel::kInfo, "draining");
  server.Stop();
  accepting.join();
  service.Stop();
  if (failed) throw std::runtime_error("the listening socket failed");
  Log(LogLevel::kInfo, "stopped");
  return kExitDone;
}

}  // namespace

Command AddServeCommand(CLI::App& app) {
  struct Flags {
    std::string config;
    bool dry_run = false;
  };
  const auto flags = std::make_shared<Flags>();
  CLI::App* command = AddServiceSubcommand(app, "serve", "Run the service", flags->config);
  command->add_flag("--dry-run", flags->dry_run, "Print what would be posted, and post nothing");
  return {command, [flags] { return Serve(flags->config, flags->dry_run); }};
}

}  // namespace nightjar
