#include "base/markdown.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr std::string_view kZeroWidthSpace = "\xE2\x80\x8B";

// Control characters, line separators and direction overrides.
bool DisturbsLine(char32_t point) {
  return point < 0x20 || point == 0x7F || (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

std::string OneLine(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const auto [bytes, point] = FirstCharacter(text);
    line += !point ? "?" : DisturbsLine(*point) ? " " : bytes;
    text.remove_prefix(bytes.size());
  }
  return line;
}

std::string Code(std::string_view text, size_t max_bytes) {
  std::string content = Shorten(Trim(OneLine(text)), max_bytes);
  if (content.empty()) content = " ";
  // Comments are recognised by a marker in an HTML comment, so no name may hold one.
  for (size_t at = content.find("<!--"); at != std::string::npos; at = content.find("<!--", at)) {
    content.insert(at + 2, kZeroWidthSpace);
  }
  // cmark ends no span whose fence is very long.
  for (size_t at = content.find("````"); at != std::string::npos; at = content.find("````", at)) {
    content.insert(at + 3, kZeroWidthSpace);
  }
  std::string fence = "`";
  while (content.find(fence) != std::string::npos) fence += '`';
  const std::string padding = fence.size() > 1 ? " " : "";
  return fence + padding + content + padding + fence;
}

std::string CodeCell(std::string_view text, size_t max_bytes) {
  std::string cell;
  for (const char c : Code(text, max_bytes)) {
    // Parsers disagree on whether a backslash can cancel the one that protects a bar.
    if (c == '|' && cell.ends_with('\\')) cell += kZeroWidthSpace;
    if (c == '|') cell += '\\';
    cell += c;
  }
  return cell;
}

std::string ListOfNames(const std::vector<std::string>& names, size_t most) {
  std::string list;
  const size_t shown = std::min(names.size(), most);
  for (size_t i = 0; i < shown; ++i) list += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + Code(names[i]);
  return shown < names.size() ? fmt::format("{} and {} more", list, names.size() - shown) : list;
}

}  // namespace nightjar
