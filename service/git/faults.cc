#include "git/faults.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace nightjar {
namespace {

thread_local const char* current_mark = nullptr;

// Made ready beforehand, since a signal handler may not allocate.
std::vector<std::string> restart_arguments;
std::vector<char*> restart_argv;
struct sigaction earlier_segv, earlier_bus;

void OnFault(int signal_number) {
  if (current_mark != nullptr) {
    close(open(current_mark, O_CREAT | O_WRONLY | O_TRUNC | O_CLOEXEC, 0600));
    // Clients must see their connections end. Closing them here would race with the threads that use them.
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execv(restart_argv.front(), restart_argv.data());
  }
  sigaction(signal_number, signal_number == SIGBUS ? &earlier_bus : &earlier_segv, nullptr);
  raise(signal_number);
}

}  // namespace

void RestartOnMirrorFaults(std::vector<std::string> arguments) {
  restart_arguments = std::move(arguments);
  // The path that this program was started by, which is known also where /proc is not mounted.
  const auto* program = reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  restart_arguments.insert(restart_arguments.begin(), program);
  for (std::string& argument : restart_arguments) restart_argv.push_back(argument.data());
  restart_argv.push_back(nullptr);

  struct sigaction action {};
  action.sa_handler = OnFault;
  // Otherwise the signal would stay blocked in the new program, and the next fault would be fatal.
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, &earlier_segv);
  sigaction(SIGBUS, &action, &earlier_bus);
}

FaultScope::FaultScope(const std::string& mark)
    : outer_(std::exchange(current_mark, mark.empty() ? nullptr : mark.c_str())) {}

FaultScope::~FaultScope() { current_mark = outer_; }

}  // namespace nightjar
