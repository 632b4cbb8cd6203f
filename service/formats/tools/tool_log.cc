#include "formats/tools/tool_log.h"

#include <re2/re2.h>

#include <algorithm>

#include "formats/text/bad_value.h"
#include "formats/text/text_decoder.h"

namespace nightjar {
namespace {

// A log copied from a web page has its columns padded with no-break spaces. A lone one may belong to a name.
std::string WithPlainPadding(std::string line) {
  static const RE2 no_break("\u00A0");
  if (line.find("\u00A0\u00A0") != std::string::npos) RE2::GlobalReplace(&line, no_break, " ");
  return line;
}

std::string WithoutEscapeCodes(std::string_view line) {
  std::string plain;
  for (size_t escape = line.find("\x1B["); escape != std::string_view::npos; escape = line.find("\x1B[")) {
    plain.append(line.substr(0, escape));
    line.remove_prefix(std::min(line.find_first_not_of("0123456789;?", escape + 2), line.size() - 1) + 1);
  }
  plain.append(line);
  return plain;
}

}  // namespace

std::string CleanLog(std::string_view text) {
  static const RE2 stamp(R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z ?)");
  std::string clean;
  clean.reserve(text.size() + 1);
  while (!text.empty()) {
    std::string_view line = TakeLine(text);
    re2::StringPiece unstamped(line.data(), line.size());
    if (line.starts_with('2') && RE2::Consume(&unstamped, stamp)) line = {unstamped.data(), unstamped.size()};
    line.remove_prefix(line.rfind('\r') + 1);
    clean.append(WithPlainPadding(WithoutEscapeCodes(line))).append(1, '\n');
  }
  return clean;
}

void ForEachLine(std::string_view text, const std::string& name,
                 const std::function<void(std::string_view, size_t)>& visit, std::span<const size_t> numbers) {
  for (size_t index = 0; !text.empty(); ++index) {
    const size_t number = index < numbers.size() ? numbers[index] : index + 1;
    try {
      visit(TakeLine(text), number);
    } catch (const BadValue& error) {
      throw InputError(fmt::format("{}:{}: {}", name, number, error.what()));
    }
  }
}

std::string_view TakeWord(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return word;
}

void ReadWithNumbers(ResultsBuilder& builder, NumberReader::Habit habit,
                     const std::function<void(NumberReader&)>& read) {
  NumberReader numbers(builder.options().hints.decimal, habit);
  read(numbers);
  if (!numbers.Settle(builder.options().name)) return;
  builder.Take();
  read(numbers);
}

double ReadUngroupedNumber(std::string text) {
  const std::string written = text;
  std::replace(text.begin(), text.end(), ',', '.');
  const auto number = ParsePlainNumber(text);
  if (!number) throw BadValue(written, "is not a number");
  return *number;
}

}  // namespace nightjar
