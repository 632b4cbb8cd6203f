#include "base/json_writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace nightjar {
namespace {

constexpr bool NeedsNoEscape(unsigned char c) { return c >= 0x20 && c < 0x80 && c != '"' && c != '\\'; }

// Nearly all keys and values are short and plain, and then one append does. False, with nothing written, for the rest.
bool AppendPlain(std::string& out, bool comma, std::string_view text, bool colon) {
  static constexpr auto kPlain = [] {
    std::array<bool, 256> plain{};
    for (size_t c = 0; c < plain.size(); ++c) plain[c] = NeedsNoEscape(c);
    return plain;
  }();
  std::array<char, 128> quoted;
  if (text.size() > quoted.size() - 4) return false;
  quoted[0] = ',';
  quoted[1] = '"';
  char* next = &quoted[2];
  bool plain = true;
  for (const char c : text) plain &= kPlain[static_cast<unsigned char>(*next++ = c)];
  next[0] = '"';
  next[1] = ':';
  const char* first = comma ? quoted.data() : &quoted[1];
  if (plain) out.append(first, next + (colon ? 2 : 1) - first);
  return plain;
}

}  // namespace

JsonWriter& JsonWriter::Raw(std::string_view json) {
  if (needs_comma_) out_ += ',';
  out_ += json;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::Open(char bracket) {
  Raw({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Close(char bracket) {
  out_ += bracket;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) {
  if (!AppendPlain(out_, needs_comma_, key, true)) Value(key).out_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  if (AppendPlain(out_, needs_comma_, text, false)) {
    needs_comma_ = true;
    return *this;
  }
  Raw("\"");
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (NeedsNoEscape(c)) continue;
    if (const auto [bytes, point] = FirstCharacter(text.substr(i)); point && bytes.size() > 1) {
      i += bytes.size() - 1;
      continue;
    }
    out_ += text.substr(copied, i - copied);
    copied = i + 1;
    if (c == '"' || c == '\\') {
      out_ += {'\\', text[i]};
    } else if (c == '\n') {
      out_ += "\\n";
    } else {
      out_ += fmt::format("\\u{:04x}", c < 0x20 ? c : 0xFFFD);
    }
  }
  out_ += text.substr(copied);
  out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Null();
  std::array<char, 32> digits;
  // Adding zero turns -0 into 0.
  return Raw({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number + 0.0)});
}

JsonWriter& JsonWriter::Integer(int64_t number) {
  const fmt::format_int digits(number);
  return Raw({digits.data(), digits.size()});
}

}  // namespace nightjar
