#pragma once

#include <fmt/format.h>

#include <compare>
#include <optional>

namespace nightjar {

// An int that does not mix with other ints. `Tag::kIsPosition` adds the arithmetic of a position in a sequence.
template <typename Tag>
class TypedInt {
 public:
  constexpr TypedInt() = default;
  constexpr explicit TypedInt(int value) : value_(value) {}

  static std::optional<TypedInt> IfAny(std::optional<int> value) {
    return value ? std::optional(TypedInt(*value)) : std::nullopt;
  }

  constexpr int value() const { return value_; }

  constexpr bool operator==(const TypedInt&) const = default;
  constexpr std::strong_ordering operator<=>(const TypedInt& other) const { return value_ <=> other.value_; }

  constexpr TypedInt operator+(int steps) const requires Tag::kIsPosition { return TypedInt(value_ + steps); }
  constexpr TypedInt operator-(int steps) const requires Tag::kIsPosition { return TypedInt(value_ - steps); }
  constexpr int operator-(TypedInt other) const requires Tag::kIsPosition { return value_ - other.value_; }
  constexpr TypedInt& operator++() { return *this = *this + 1; }
  constexpr TypedInt& operator--() { return *this = *this - 1; }

 private:
  int value_ = 0;
};

}  // namespace nightjar

template <typename Tag>
struct fmt::formatter<nightjar::TypedInt<Tag>> : fmt::formatter<int> {
  auto format(nightjar::TypedInt<Tag> number, fmt::format_context& context) const {
    return fmt::formatter<int>::format(number.value(), context);
  }
};
