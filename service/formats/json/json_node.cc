#include "formats/json/json_node.h"

#include <cmath>

#include "base/text.h"
#include "formats/json/json_reader.h"
#include "formats/text/number_reader.h"
#include "formats/text/text_decoder.h"

namespace nightjar {

JsonNode JsonNode::operator[](std::string_view key) const& {
  if (IsNull()) return {nullptr, this, key};
  if (!IsObject()) Fail("must be an object");
  const auto found = value_->find(key);
  return {found == value_->end() ? nullptr : &*found, this, key};
}

JsonNode JsonNode::First() const& {
  if (size() == 0) return {nullptr, this, {}, 0};
  if (IsArray()) return {&value_->front(), this, {}, 0};
  return {&value_->front(), this, value_->begin().key()};
}

JsonNode JsonNode::Item(size_t index) const& {
  if (!IsNull() && !IsArray()) Fail("must be a list");
  return {index < size() ? &(*value_)[index] : nullptr, this, {}, index};
}

std::string JsonNode::Text() const {
  if (IsNull()) return {};
  if (value_->is_structured()) Fail("must be text");
  return value_->is_string() ? std::string(Trim(value_->get_ref<const std::string&>())) : value_->dump();
}

std::optional<double> JsonNode::Number() const {
  if (IsNull()) return std::nullopt;
  if (IsNumber()) return value_->get<double>();
  if (!value_->is_string()) Fail("must be a number");
  return Read([](std::string_view text) {
    NumberReader numbers("", NumberReader::Habit::kPoint);
    const double number = numbers.Read(text, 0);
    if (numbers.InDoubt()) throw BadValue(text, "is ambiguous: write it as a JSON number, without quotes");
    return std::isnan(number) ? std::nullopt : std::optional(number);
  });
}

void JsonNode::Fail(std::string_view cause) const {
  std::string path;
  const JsonNode* node = this;
  for (; node->parent_ != nullptr; node = node->parent_) {
    const std::string key = Quoted(node->key_);
    path.insert(0, node->index_ ? fmt::format("[{}]", *node->index_) : "." + key.substr(1, key.size() - 2));
  }
  throw InputError(path.empty() ? fmt::format("{}: {}", node->key_, cause)
                                : fmt::format("{}: at {}: {}", node->key_, path, cause));
}

bool StartsLikeJson(std::string_view text) {
  text = Trim(text);
  if (!text.starts_with('[')) return text.starts_with('{');
  text = Trim(text.substr(1));
  return text.empty() || text.starts_with('{') || text.starts_with('[') || text.starts_with(']');
}

void ForEachJsonDocument(std::string_view text, const std::string& name,
                         const std::function<void(const JsonNode&)>& visit) {
  size_t line = 1;
  const auto skip = [&](size_t count) {
    line += LineAt(text, count) - 1;
    text.remove_prefix(std::min(count, text.size()));
  };
  constexpr std::string_view kSpace = " \t\r\n";
  skip(text.find_first_not_of(kSpace));
  for (bool first = true; first || !text.empty(); first = false) {
    const size_t length = text.starts_with('{') || text.starts_with('[') ? JsonValueLength(text) : text.size();
    const nlohmann::json document = ParseJsonWithNan(text.substr(0, length), name, line, NonFinite::kNan);
    const size_t first_line = line;
    skip(text.find_first_not_of(kSpace, length));
    const std::string place = first && text.empty() ? name : fmt::format("{}:{}", name, first_line);
    const JsonNode root(document, place);
    root.Guarded([&] { visit(root); });
  }
}

}  // namespace nightjar
