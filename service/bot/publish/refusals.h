#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/time.h"

namespace nightjar {

// Gives up on calls that can never succeed, such as one that lacks a permission. Retrying them for ever would spend
// the forge's quota, and keep later work waiting. Nothing is stored, so a restart tries each again.
// One thread at a time.
class Refusals {
 public:
  // A forge can also refuse by accident: with a 404 for what it has only just made, or during an incident. So a call
  // is given up only when it has been refused this often, and for `least_span`.
  static constexpr int kLeastTries = 3;

  explicit Refusals(std::chrono::seconds least_span) : least_span_(least_span) {}

  // Runs `call`, which sends `content` under the name of a post. At the last permanent refusal of that content, and
  // from then on without running it, throws a ForgeError of the kind kGivenUp.
  void Attempt(const std::string& name, const std::string& content, Time now, const std::function<void()>& call);

  // Clears the refusals of a call that will not be tried again, so that GivenUp leaves it out.
  void Drop(const std::string& name) { refused_.erase(name); }
  // Lets every call be tried again. False if none had been given up.
  bool Forget();

  struct Standing {
    size_t count = 0;
    Time since = 0;       // The first refusal of the oldest.
    std::string message;  // For the operator.
  };
  // Empty if nothing is given up.
  std::optional<Standing> GivenUp() const;

 private:
  struct Refusal {
    std::string content, reason;
    Time since = 0;
    int tries = 0;
    bool given_up = false;
  };

  std::chrono::seconds least_span_;
  std::map<std::string, Refusal> refused_;
};

}  // namespace nightjar
