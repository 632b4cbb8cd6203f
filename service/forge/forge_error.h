#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace nightjar {

// A call to the forge or to Slack did not succeed. The message holds no secret.
class ForgeError : public std::runtime_error {
 public:
  enum class Kind {
    kUnreachable,  // The request was never sent.
    kUnsure,       // No reply, or a 5xx: it may have taken effect.
    kRateLimited,
    kNotFound,
    kLocked,  // The thread takes no comments. Trying again will not help.
    kRefused,
    kGivenUp,  // Not sent, as the same call has been refused again and again.
  };

  ForgeError(Kind of, const std::string& message, std::chrono::milliseconds at_least = {}, int http_status = 0)
      : std::runtime_error(message), kind(of), wait(at_least), status(http_status) {}

  // True if other calls are likely to fail as well.
  bool IsOutage() const { return kind <= Kind::kRateLimited; }
  // True if the same call will get the same answer until a person changes something, such as a permission.
  // A 401 is about the credentials and not the call; the other exceptions ask for another try.
  bool IsPermanent() const {
    return status >= 300 && status < 500 && status != 401 && status != 408 && status != 409 && status != 429;
  }

  Kind kind;
  std::chrono::milliseconds wait;  // Before the next try, as the forge asked.
  int status;                      // Of the reply that refused the call, if one did.
};

// Runs `call`. False if what it asked for is not there.
template <typename Call>
bool IgnoringNotFound(const Call& call) {
  try {
    call();
    return true;
  } catch (const ForgeError& error) {
    if (error.kind != ForgeError::Kind::kNotFound) throw;
    return false;
  }
}

// Runs every step, so that none waits for another's fault to end. Then throws the first fault that is worth a retry.
// False if a step was given up.
inline bool TryEach(std::initializer_list<std::function<void()>> steps) {
  std::exception_ptr first;
  bool all_done = true;
  for (const auto& step : steps) {
    try {
      step();
    } catch (const ForgeError& error) {
      all_done = false;
      if (!first && error.kind != ForgeError::Kind::kGivenUp) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
  return all_done;
}

}  // namespace nightjar
