#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace nightjar {

// Strict JSON. Throws InputError with `name`, the line and the cause. Before it builds anything, it refuses nesting
// deeper than 64, and (with LimitError) more than 8 million values.
nlohmann::json ParseJson(std::string_view text, const std::string& name);

// What a bare NaN or Infinity becomes.
enum class NonFinite { kNull, kNan };

// The same, but takes a bare NaN or Infinity. `first_line` is the line of the file that `text` starts on.
nlohmann::json ParseJsonWithNan(std::string_view text, const std::string& name, size_t first_line = 1,
                                NonFinite non_finite = NonFinite::kNull);

// The length of the array or object that `text` starts with, or of all the text if it never closes. Checks no syntax.
size_t JsonValueLength(std::string_view text);

}  // namespace nightjar
