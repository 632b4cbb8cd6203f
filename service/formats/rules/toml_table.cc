#include "formats/rules/toml_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "formats/text/text_decoder.h"

namespace nightjar {
namespace {

// Word processors and chat programs change characters in ways that are hard to see.
std::string_view TypingAdvice(std::string_view text, size_t line_number) {
  std::string_view line;
  for (size_t i = 0; i < line_number; ++i) line = TakeLine(text);
  for (const std::string_view quote : {"“", "”", "„", "‘", "’"}) {
    if (line.find(quote) != std::string_view::npos) return "; the line has curly quotes: type straight ones (\")";
  }
  return line.find("\u00A0") != std::string_view::npos ? "; the line has a no-break space: type a plain one" : "";
}

}  // namespace

struct TomlTable::State {
  std::shared_ptr<const toml::table> document;  // Keeps `table` alive.
  const toml::table* table = nullptr;
  std::string file;
  std::string prefix;  // Such as "forge.".
  std::vector<std::string> asked;

  const toml::node* Ask(const std::string& key) {
    asked.push_back(key);
    return table->get(key);
  }

  std::shared_ptr<State> Child(const toml::table* child, const std::string& key) const {
    return std::make_shared<State>(State{document, child, file, prefix + key + "."});
  }
};

TomlTable TomlTable::Parse(std::string_view bytes, const std::string& name) {
  std::string decoded;
  const std::string_view text = DecodeText(bytes, name, decoded);
  try {
    auto document = std::make_shared<const toml::table>(toml::parse(text));
    return TomlTable(std::make_shared<State>(State{document, document.get(), name}));
  } catch (const toml::parse_error& error) {
    const size_t line = error.source().begin.line;
    throw InputError(fmt::format("{}:{}: {}{}", name, line, error.description(), TypingAdvice(text, line)));
  }
}

void TomlTable::Fail(const std::string& key, std::string_view cause) const {
  const toml::node* node = state_->table->get(key);
  const auto line = (node != nullptr ? node : state_->table)->source().begin.line;
  throw InputError(
      fmt::format("{}:{}: {}{}: {}", state_->file, std::max(line, 1U), state_->prefix, Shorten(key, 80), cause));
}

std::optional<std::string> TomlTable::String(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) Fail(key, "must be text in quotes");
  return node->as_string()->get();
}

std::optional<std::string> TomlTable::Choice(const std::string& key, const std::vector<std::string>& choices) {
  auto value = String(key);
  if (value && std::count(choices.begin(), choices.end(), *value) == 0) {
    Fail(key, fmt::format("{} is not one of: {}", Quoted(*value), fmt::join(choices, ", ")));
  }
  return value;
}

std::optional<bool> TomlTable::Bool(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) Fail(key, "must be true or false");
  return node->as_boolean()->get();
}

std::optional<double> TomlTable::Number(const std::string& key, double least, double most) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  const auto value = node->is_number() ? node->value<double>() : std::nullopt;
  if (!value || !(*value >= least && *value <= most)) {
    Fail(key, fmt::format("must be a number from {} to {}", least, most));
  }
  return value;
}

std::optional<int64_t> TomlTable::LargeInteger(const std::string& key, int64_t least, int64_t most) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  const auto value = node->is_number() ? node->value<int64_t>() : std::nullopt;
  if (!value || *value < least || *value > most) {
    Fail(key, fmt::format("must be a whole number from {} to {}", least, most));
  }
  return value;
}

std::optional<int> TomlTable::Integer(const std::string& key, int least, int most) {
  const auto value = LargeInteger(key, least, most);
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<Time> TomlTable::DateTime(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  std::ostringstream text;
  if (const auto* date_time = node->as_date_time()) text << date_time->get();
  if (const auto* date = node->as_date()) text << date->get();
  if (const auto* string = node->as_string()) text << string->get();
  const auto time = ParseIsoTime(text.str());
  if (!time) Fail(key, "must be a date or a time, such as 2026-03-25T00:00:00Z");
  return time;
}

std::optional<std::vector<std::string>> TomlTable::Strings(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  constexpr std::string_view kWanted = R"(must be a list of texts, such as ["a", "b"])";
  if (!node->is_array()) Fail(key, kWanted);
  std::vector<std::string> values;
  for (const toml::node& item : *node->as_array()) {
    if (!item.is_string() || item.as_string()->get().empty()) Fail(key, kWanted);
    values.push_back(item.as_string()->get());
  }
  return values;
}

std::optional<TomlTable> TomlTable::Table(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) Fail(key, fmt::format("must be a table: [{}{}]", state_->prefix, key));
  return TomlTable(state_->Child(node->as_table(), key));
}

std::vector<TomlTable> TomlTable::Tables(const std::string& key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return {};
  if (!node->is_array() || !(node->as_array()->empty() || node->is_array_of_tables())) {
    Fail(key, fmt::format("must be a list of tables: [[{}{}]]", state_->prefix, key));
  }
  std::vector<TomlTable> tables;
  for (const toml::node& item : *node->as_array()) tables.push_back(TomlTable(state_->Child(item.as_table(), key)));
  return tables;
}

int TomlTable::Line() const { return static_cast<int>(state_->table->source().begin.line); }

std::vector<std::string> TomlTable::Keys() const {
  std::vector<std::pair<toml::source_index, std::string>> by_line;
  for (const auto& [key, node] : *state_->table) by_line.emplace_back(node.source().begin.line, key.str());
  std::sort(by_line.begin(), by_line.end());
  std::vector<std::string> keys;
  keys.reserve(by_line.size());
  for (auto& entry : by_line) keys.push_back(std::move(entry.second));
  return keys;
}

void TomlTable::Finish() const {
  const std::vector<std::string>& known = state_->asked;
  for (const std::string& key : Keys()) {
    if (std::count(known.begin(), known.end(), key) > 0) continue;
    const auto meant = ClosestWord(key, known);
    Fail(key, meant ? fmt::format("unknown key; did you mean {}?", Quoted(*meant))
                    : fmt::format("unknown key; the keys here are: {}", fmt::join(known, ", ")));
  }
}

}  // namespace nightjar
