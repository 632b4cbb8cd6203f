#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/checkpoint.h"
#include "base/typed_int.h"

namespace nightjar {

// Appends JSON text to a string, with no tree in between: ten years of verdicts would not fit in memory as one.
// The caller may empty the string between values. Invalid UTF-8 becomes U+FFFD; NaN and infinity become null.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& BeginObject() { return Open('{'); }
  JsonWriter& EndObject() { return Close('}'); }
  JsonWriter& BeginArray() { return Open('['); }
  JsonWriter& EndArray() { return Close(']'); }
  JsonWriter& Key(std::string_view key);

  JsonWriter& Null() { return Raw("null"); }
  // `json` must be one valid value.
  JsonWriter& Raw(std::string_view json);
  JsonWriter& Value(std::string_view text);
  JsonWriter& Value(const char* text) { return Value(std::string_view(text)); }
  JsonWriter& Value(double number);
  template <typename Tag>
  JsonWriter& Value(TypedInt<Tag> number) {
    return Integer(number.value());
  }
  // Lists of PRs are most of a long range's JSON, so they are written in one go.
  template <typename Tag>
  JsonWriter& Value(const std::vector<TypedInt<Tag>>& numbers) {
    constexpr size_t kWidest = 12;  // A sign, ten digits and a comma.
    BeginArray();
    const size_t start = out_.size();
    out_.resize(start + numbers.size() * kWidest);
    char* next = out_.data() + start;
    for (const auto number : numbers) {
      next = std::to_chars(next, next + kWidest, number.value()).ptr;
      *next++ = ',';
    }
    out_.resize(next - out_.data() - (numbers.empty() ? 0 : 1));
    return EndArray();
  }

  template <std::integral T>
  JsonWriter& Value(T number) {
    if constexpr (std::same_as<T, bool>) return Raw(number ? "true" : "false");
    return Integer(static_cast<int64_t>(number));
  }

  template <typename T>
  JsonWriter& Value(const std::optional<T>& value) {
    return value ? Value(*value) : Null();
  }

  template <typename T>
  JsonWriter& Value(const std::vector<T>& values) {
    BeginArray();
    for (const T& value : values) Value(value);
    return EndArray();
  }

  template <typename T>
  JsonWriter& Field(std::string_view key, const T& value) {
    return Key(key).Value(value);
  }

  // An array under `key`; `write(item)` writes each element.
  template <typename Items, typename Write>
  JsonWriter& Array(std::string_view key, const Items& items, Write write) {
    Key(key).BeginArray();
    for (const auto& item : items) {
      Checkpoint();
      write(item);
    }
    return EndArray();
  }

 private:
  JsonWriter& Open(char bracket);
  JsonWriter& Close(char bracket);
  JsonWriter& Integer(int64_t number);

  std::string& out_;
  bool needs_comma_ = false;
};

// With its quotes. It is also a string of TOML and of YAML.
inline std::string JsonString(std::string_view text) {
  std::string quoted;
  JsonWriter(quoted).Value(text);
  return quoted;
}

}  // namespace nightjar
