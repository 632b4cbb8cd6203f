#include "formats/text/fields.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/markdown.h"
#include "base/text.h"
#include "formats/text/bad_value.h"
#include "formats/text/number_reader.h"

namespace nightjar {

bool IsBlankField(std::string_view text) {
  constexpr std::array<std::string_view, 13> kWords = {"null", "none", "nil", "nan", "nat", "na", "n/a",
                                                       "#n/a", "<na>", "\\n", "-",   "–",   "—"};
  if (text.empty()) return true;
  return text.size() <= 4 && std::find(kWords.begin(), kWords.end(), Lower(text)) != kWords.end();
}

void CheckNameLength(std::string_view what, std::string_view name) {
  constexpr size_t kMaxNameBytes = 1000;
  if (name.size() > kMaxNameBytes) {
    throw BadValue(fmt::format("the {} {} is longer than {} bytes", what, Quoted(name), kMaxNameBytes));
  }
}

void CheckName(std::string_view what, std::string_view name) {
  CheckNameLength(what, name);
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < 0x20 || c == 0x7F; })) {
    throw BadValue(fmt::format("the {} {} holds a control character", what, Quoted(name)));
  }
  if (!IsUtf8(name)) throw BadValue(fmt::format("the {} is not valid UTF-8", what));
}

std::string ReadCpuModel(std::string_view text) {
  // No file is refused for what it says of its hardware.
  constexpr size_t kMostBytes = 200;
  const std::string line = OneLine(Shorten(text, kMostBytes));
  std::string model;
  for (const std::string_view word : Split(line, ' ')) {
    if (!word.empty()) model.append(model.empty() ? "" : " ").append(word);
  }
  return IsBlankField(model) || Lower(model).starts_with("unknown") ? "" : model;
}

std::string ReadCommit(std::string_view text) {
  if (IsBlankField(text)) return {};
  // The two ways to stop a spreadsheet from taking a hash for a number.
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text.size() > 3 && text.starts_with("=\"") && text.ends_with('"')) text = text.substr(2, text.size() - 3);
  std::string commit = Lower(text);
  if (IsCommitPrefix(commit)) return commit;
  throw BadValue(text, commit.find("e+") != std::string::npos
                           ? "is not a commit: a spreadsheet took the hash for a number; format the column as text"
                           : "is not a commit: 7 to 64 hexadecimal digits");
}

std::optional<int> ReadCount(std::string_view text) {
  if (IsBlankField(text)) return std::nullopt;
  std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  auto count = ParseInteger(digits);
  if (!count) {
    for (const std::string_view zeros : {".0", ".00", ",0", ",00"}) {
      if (digits.ends_with(zeros)) digits.remove_suffix(zeros.size());
    }
    count = ParseInteger(WithoutGrouping(digits).value_or(""));
  }
  if (!count || *count < 0 || *count > std::numeric_limits<int>::max()) {
    throw BadValue(text, "is not a whole number from 1 to 2147483647");
  }
  return *count == 0 ? std::nullopt : std::optional<int>(*count);
}

Direction ReadDirection(std::string_view text) {
  if (IsBlankField(text)) return Direction::kUnknown;
  const std::string lowered = Lower(text);
  const std::string_view word = std::string_view(lowered).substr(0, lowered.find_first_of(" _-"));
  const std::string_view rest = std::string_view(lowered).substr(word.size());
  if (rest.empty() || rest.ends_with("better")) {
    if (word == "higher" || word == "bigger" || word == "larger") return Direction::kHigher;
    if (word == "lower" || word == "smaller") return Direction::kLower;
    if (word == "unknown") return Direction::kUnknown;
  }
  throw BadValue(text, "is not a direction: higher or lower");
}

}  // namespace nightjar
