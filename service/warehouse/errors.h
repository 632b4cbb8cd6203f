#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/time.h"

namespace nightjar {

// The server refused a statement, or its answer cannot be trusted.
class WarehouseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The statement was past a limit on memory, time or the answer's size. One about fewer rows may pass.
class WarehouseLimitError : public WarehouseError {
 public:
  using WarehouseError::WarehouseError;
};

// The account's quota is used up for now.
class WarehouseQuotaError : public WarehouseError {
 public:
  WarehouseQuotaError(const std::string& message, std::chrono::seconds at_least)
      : WarehouseError(message), wait(at_least) {}

  std::chrono::seconds wait;
};

// ClickHouse's own report of an error.
struct ServerError {
  int code = 0;  // 0 if the body holds no report.
  std::string text;
};

// `body` is the report, or rows followed by it: an error can come after status 200 has been sent.
ServerError FindServerError(std::string_view body);

// Throws the kind of WarehouseError that a reply means.
[[noreturn]] void FailOnReply(int status, std::string_view body, Time now);

}  // namespace nightjar
