#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace nightjar {

// A table of a TOML file. It remembers which keys were asked for, so that Finish can refuse the others.
// Every error is an InputError that names the file and the line. A getter returns nothing for an absent key.
class TomlTable {
 public:
  static TomlTable Parse(std::string_view bytes, const std::string& name);

  std::optional<std::string> String(const std::string& key);
  std::optional<std::string> Choice(const std::string& key, const std::vector<std::string>& choices);
  std::optional<bool> Bool(const std::string& key);
  std::optional<double> Number(const std::string& key, double least, double most);
  std::optional<int> Integer(const std::string& key, int least, int most);
  std::optional<int64_t> LargeInteger(const std::string& key, int64_t least, int64_t most);
  std::optional<Time> DateTime(const std::string& key);
  std::optional<std::vector<std::string>> Strings(const std::string& key);
  std::optional<TomlTable> Table(const std::string& key);
  std::vector<TomlTable> Tables(const std::string& key);

  // The line on which the table begins.
  int Line() const;

  // In the order of the file.
  std::vector<std::string> Keys() const;

  // Refuses the first key that no getter asked for, and suggests the one that was meant.
  void Finish() const;

  // Points at `key`, or at the table if that is absent.
  [[noreturn]] void Fail(const std::string& key, std::string_view cause) const;

 private:
  struct State;
  explicit TomlTable(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// Leaves `target` as it is when the key was absent.
template <typename Target, typename Value>
void Override(Target& target, std::optional<Value> value) {
  if (value) target = std::move(*value);
}

}  // namespace nightjar
