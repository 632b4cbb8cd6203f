#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nightjar {

// Strips ASCII white space from both ends.
std::string_view Trim(std::string_view text);

// Lowers ASCII letters only.
std::string Lower(std::string_view text);

// Keeps empty pieces. The pieces point into `text`.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The runs of ASCII letters and digits, in lower case. "failedReqs_5xx" is failed, reqs and 5xx.
std::vector<std::string> WordsOf(std::string_view text);

// Empty unless all of `text` is a decimal integer.
std::optional<int64_t> ParseInteger(std::string_view text);

// `*` matches any run of characters, slashes too; `?` matches one.
bool GlobMatch(std::string_view pattern, std::string_view text);
bool AnyGlobMatches(std::span<const std::string> patterns, std::string_view text);

struct Character {
  std::string_view bytes;
  std::optional<char32_t> point;  // Empty if the bytes are not UTF-8.
};

// `text` must not be empty.
Character FirstCharacter(std::string_view text);

bool IsUtf8(std::string_view text);

// At most `max_bytes`, cut between characters and ended with an ellipsis if it was longer.
std::string Shorten(std::string_view text, size_t max_bytes);

// `text` in double quotes, shortened and free of control characters, for an error message.
std::string Quoted(std::string_view text);

// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> ClosestWord(std::string_view word, std::span<const std::string> candidates);

// "1 nightly", "2 nightlies". `many` defaults to `one` plus "s".
std::string Counted(size_t count, std::string_view one, std::string_view many = {});

// Percent-encodes all but the unreserved characters.
std::string UrlEncode(std::string_view text);

// Decodes a query or form value: percent escapes, and plus as space.
std::string UrlDecode(std::string_view text);

}  // namespace nightjar
