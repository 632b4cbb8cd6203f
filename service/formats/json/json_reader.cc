#include "formats/json/json_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "formats/text/text_decoder.h"

namespace nightjar {
namespace {

constexpr int kMaxJsonDepth = 64;
constexpr size_t kMaxJsonValues = 8'000'000;

// Calls `visit(offset)` for each byte outside strings, until it returns false.
template <typename Visit>
void VisitOutsideStrings(std::string_view text, Visit visit) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (!visit(i)) {
      return;
    }
  }
}

int DepthChange(char c) { return c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0; }

void CheckJsonSize(std::string_view text, const std::string& name, size_t first_line) {
  int64_t depth = 0;
  size_t values = 0;
  VisitOutsideStrings(text, [&](size_t i) {
    depth += DepthChange(text[i]);
    // The parser would take a NUL for the end of the text.
    if (depth > kMaxJsonDepth || text[i] == '\0') {
      throw InputError(fmt::format(
          "{}:{}: {}", name, first_line - 1 + LineAt(text, i),
          text[i] == '\0' ? "not valid JSON: a NUL byte" : fmt::format("JSON nested deeper than {}", kMaxJsonDepth)));
    }
    if ((text[i] == ',' || DepthChange(text[i]) > 0) && ++values > kMaxJsonValues) {
      throw LimitError(fmt::format("{}: more than {} JSON values; split the file", name, kMaxJsonValues));
    }
    return true;
  });
}

// The library's message without its prefix, and without the input that it quotes, which may be long or secret.
std::string JsonCause(std::string_view message) {
  message = message.substr(0, std::min(message.find("; last read"), message.find(" parsing '")));
  for (const std::string_view prefix_end : {"] ", " - "}) {
    const size_t at = message.find(prefix_end);
    if (at != std::string_view::npos) message.remove_prefix(at + prefix_end.size());
  }
  return Shorten(message, 200);
}

nlohmann::json ParseJsonFromLine(std::string_view text, const std::string& name, size_t first_line) {
  CheckJsonSize(text, name, first_line);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    const size_t offset = std::min(std::max<size_t>(error.byte, 1) - 1, text.size());
    const bool curly = text.substr(offset).starts_with("“") || text.substr(offset).starts_with("”");
    throw InputError(fmt::format("{}:{}: not valid JSON: {}", name, first_line - 1 + LineAt(text, offset),
                                 curly ? "a curly quote; type a straight one (\")" : JsonCause(error.what())));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: not valid JSON: {}", name, JsonCause(error.what())));
  }
}

size_t NonFiniteLength(std::string_view text) {
  const size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"}) {
    if (text.substr(sign).starts_with(word)) return sign + word.size();
  }
  return 0;
}

// The parser takes no NaN, so this string stands in for one meanwhile.
constexpr std::string_view kNanStandIn = R"("\u0000NaN")";

void RestoreNan(nlohmann::json& value) {
  static const nlohmann::json stand_in = nlohmann::json::parse(kNanStandIn);
  if (value.is_structured()) {
    for (nlohmann::json& child : value) RestoreNan(child);
  } else if (value == stand_in) {
    value = std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace

nlohmann::json ParseJson(std::string_view text, const std::string& name) { return ParseJsonFromLine(text, name, 1); }

nlohmann::json ParseJsonWithNan(std::string_view text, const std::string& name, size_t first_line,
                                NonFinite non_finite) {
  std::string replaced;
  size_t copied = 0;
  VisitOutsideStrings(text, [&](size_t i) {
    const char c = text[i];
    const bool may_start = i >= copied && (c == '-' || c == 'N' || c == 'n' || c == 'I' || c == 'i');
    if (const size_t length = may_start ? NonFiniteLength(text.substr(i)) : 0) {
      replaced.append(text.substr(copied, i - copied)).append(non_finite == NonFinite::kNan ? kNanStandIn : "null");
      copied = i + length;
    }
    return true;
  });
  if (copied == 0) return ParseJsonFromLine(text, name, first_line);
  nlohmann::json document = ParseJsonFromLine(replaced.append(text.substr(copied)), name, first_line);
  if (non_finite == NonFinite::kNan) RestoreNan(document);
  return document;
}

size_t JsonValueLength(std::string_view text) {
  int64_t depth = 0;
  size_t length = text.size();
  VisitOutsideStrings(text, [&](size_t i) {
    depth += DepthChange(text[i]);
    if (depth <= 0) length = i + 1;
    return depth > 0;
  });
  return length;
}

}  // namespace nightjar
