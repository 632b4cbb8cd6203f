#pragma once

#include <string>
#include <vector>

// libgit2 maps packs and their indexes into memory. One that is cut short or overwritten while in use therefore gives
// no error, but SIGBUS or SIGSEGV, perhaps with libgit2's own locks held. Only a new process is safe after that.
namespace nightjar {

// From now on, such a signal inside a FaultScope leaves that scope's mark and runs this program again, in the same
// process and with these arguments, as after `kill -9`. Anywhere else it does what it did before. Call once.
void RestartOnMirrorFaults(std::vector<std::string> arguments);

// While it lives, this thread is reading the repository whose mark is the file `mark`; an empty name means no mark.
class FaultScope {
 public:
  explicit FaultScope(const std::string& mark);
  FaultScope(const FaultScope&) = delete;
  ~FaultScope();

 private:
  const char* const outer_;
};

}  // namespace nightjar
