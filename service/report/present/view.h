#pragma once

#include <algorithm>
#include <concepts>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace nightjar {

// About what one value of a View takes, with its copy for the template.
inline constexpr size_t kBytesOfViewValue = 300;

// What a template sees. Text in it is finished markdown, so that no template can let a user's text through raw.
// Empty text, zero and an empty list are false in a section.
class View {
 public:
  using Value = std::variant<bool, std::string, std::vector<View>>;

  View& Set(const std::string& key, std::string text) {
    return text.empty() ? Flag(key, false) : Put(key, std::move(text));
  }
  View& Flag(const std::string& key, bool value) { return Put(key, value); }
  View& Count(const std::string& key, size_t count) { return Set(key, count == 0 ? "" : std::to_string(count)); }
  // Also sets "has_KEY", for text that stands once around a list.
  View& List(const std::string& key, std::vector<View> items) {
    Flag("has_" + key, !items.empty());
    return Put(key, std::move(items));
  }
  // A list whose items have only "text".
  View& Texts(const std::string& key, const std::vector<std::string>& texts) {
    std::vector<View> items(texts.size());
    for (size_t i = 0; i < texts.size(); ++i) items[i].Set("text", texts[i]);
    return List(key, std::move(items));
  }

  const std::map<std::string, Value>& Values() const { return values_; }

 private:
  View& Put(const std::string& key, Value value) {
    values_.insert_or_assign(key, std::move(value));
    return *this;
  }

  std::map<std::string, Value> values_;
};

// "next_fix_or_revert", from "next_" and the name that JSON has.
inline std::string FlagName(std::string_view prefix, std::string_view name) {
  std::string flag = std::string(prefix).append(name);
  std::ranges::replace(flag, '-', '_');
  return flag;
}

}  // namespace nightjar
