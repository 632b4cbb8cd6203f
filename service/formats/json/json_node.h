#pragma once

// formats/json: JSON input. json_reader.h parses a document within limits, and JsonNode walks it while it remembers the
// path, so that an error can name the field.

#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "formats/text/bad_value.h"

namespace nightjar {

// A place in a JSON document, which may be absent. A getter gives nothing for an absent or null value; for a value of
// the wrong type it throws InputError with the file and the path. A node must not outlive the one it came from.
class JsonNode {
 public:
  // `place` is the file, or the file and the line.
  JsonNode(const nlohmann::json& root, std::string_view place) : value_(&root), key_(place) {}

  JsonNode operator[](std::string_view key) const&;

  // Absent past the end of the array.
  JsonNode Item(size_t index) const&;
  // A child that is not there.
  JsonNode Absent() const& { return {nullptr, this, {}}; }

  // A bare NaN or Infinity counts as null too; IsNan tells them from it.
  bool IsNull() const { return value_ == nullptr || value_->is_null() || IsNan(); }
  bool IsNan() const { return value_ != nullptr && value_->is_number_float() && std::isnan(value_->get<double>()); }
  bool IsArray() const { return !IsNull() && value_->is_array(); }
  bool IsObject() const { return !IsNull() && value_->is_object(); }
  bool IsNumber() const { return !IsNull() && value_->is_number(); }
  bool IsTrue() const { return !IsNull() && value_->is_boolean() && value_->get<bool>(); }

  // True for an object that has the key, even with null.
  bool Has(std::string_view key) const { return IsObject() && value_->contains(key); }
  size_t size() const { return IsArray() || IsObject() ? value_->size() : 0; }

  // The first item of an array or member of an object; absent if there is none.
  JsonNode First() const&;

  // Trimmed. Numbers and booleans come as JSON writes them.
  std::string Text() const;
  // The same, not trimmed.
  std::string RawText() const { return !IsNull() && value_->is_string() ? value_->get<std::string>() : Text(); }

  // Takes a number in quotes too.
  std::optional<double> Number() const;

  // Applies `read` to the text, and adds the place to a BadValue.
  template <typename Function>
  auto Read(Function read) const {
    return Guarded([&] { return read(Text()); });
  }

  // Calls `visit(item)` for each item of an array, and adds the item's place to a BadValue.
  template <typename Visit>
  void ForEachItem(Visit visit) const {
    if (IsNull()) return;
    if (!IsArray()) Fail("must be a list");
    for (size_t i = 0; i < value_->size(); ++i) {
      const JsonNode item(&(*value_)[i], this, {}, i);
      item.Guarded([&] { visit(item); });
    }
  }

  // The same with `visit(key, member)` for an object, in the order of the keys.
  template <typename Visit>
  void ForEachMember(Visit visit) const {
    if (IsNull()) return;
    if (!IsObject()) Fail("must be an object");
    for (auto it = value_->begin(); it != value_->end(); ++it) {
      const JsonNode member(&*it, this, it.key());
      member.Guarded([&] { visit(it.key(), member); });
    }
  }

  // Adds this place to a BadValue from `work`.
  template <typename Work>
  auto Guarded(Work work) const {
    try {
      return work();
    } catch (const BadValue& error) {
      Fail(error.what());
    }
  }

  [[noreturn]] void Fail(std::string_view cause) const;

 private:
  JsonNode(const nlohmann::json* value, const JsonNode* parent, std::string_view key, std::optional<size_t> index = {})
      : value_(value), parent_(parent), key_(key), index_(index) {}

  const nlohmann::json* value_;
  const JsonNode* parent_ = nullptr;
  std::string_view key_;
  std::optional<size_t> index_;
};

// True if `text` opens an object, or a list of objects. A title such as "[draft] Results" does not.
bool StartsLikeJson(std::string_view text);

// Visits each object or list in `text`: one for a JSON file, many for JSON Lines or files that were joined.
void ForEachJsonDocument(std::string_view text, const std::string& name,
                         const std::function<void(const JsonNode&)>& visit);

}  // namespace nightjar
