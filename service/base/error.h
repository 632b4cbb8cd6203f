#pragma once

// base: what any part of the program may need, and nothing about benchmarks: errors, text, time, statistics, crypto,
// logging, metrics and the HTTP client. Invalid input throws one of the errors below, which the command line turns into
// an exit status and the server into an HTTP status.

#include <stdexcept>

namespace nightjar {

// The user's input is wrong. The message names the place and the cause. Exit status 2, or HTTP 4xx.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The input is past a stated limit. HTTP 413.
class LimitError : public InputError {
 public:
  using InputError::InputError;
};

// The input names something that does not exist. HTTP 404.
class NotFoundError : public InputError {
 public:
  using InputError::InputError;
};

// The request is well formed, but the facts forbid it. HTTP 409.
class ConflictError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace nightjar
