#pragma once

#include <fmt/format.h>

#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace nightjar {

// A fault found by code that does not know its place in the file. The reader that does know catches it and adds that.
class BadValue : public InputError {
 public:
  using InputError::InputError;
  BadValue(std::string_view value, std::string_view cause) : InputError(fmt::format("{} {}", Quoted(value), cause)) {}
};

}  // namespace nightjar
