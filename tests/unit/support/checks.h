#pragma once

#include <doctest/doctest.h>

#include <string>

#include "base/error.h"
#include "base/typed_int.h"

namespace nightjar {

template <typename Tag>
doctest::String toString(TypedInt<Tag> number) {  // NOLINT(readability-identifier-naming): doctest looks for this name.
  return doctest::toString(number.value());
}

// The message of the `Error` that `work` throws.
template <typename Error = InputError, typename Work>
std::string RefusalOf(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "not refused";
}

}  // namespace nightjar

#define CHECK_HOLDS(text, part)                                  \
  do {                                                           \
    const std::string whole = (text);                            \
    CHECK_MESSAGE(whole.find(part) != std::string::npos, whole); \
  } while (false)

#define CHECK_LACKS(text, part)                                  \
  do {                                                           \
    const std::string whole = (text);                            \
    CHECK_MESSAGE(whole.find(part) == std::string::npos, whole); \
  } while (false)
