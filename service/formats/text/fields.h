#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/results.h"

// The small fields that tables and JSON share. Each reader throws BadValue, and gives nothing for a blank.
namespace nightjar {

// True for a blank, and for the words that programs write in place of one, such as "NULL" and "n/a".
bool IsBlankField(std::string_view text);

// Refuses control characters, broken UTF-8 and more than 1,000 bytes. `what` says which name it is.
void CheckName(std::string_view what, std::string_view name);

// Only the length: for a part that is copied into many names.
void CheckNameLength(std::string_view what, std::string_view name);

// A processor's model as a tool recorded it, on one line with single spaces. Empty where the tool did not know.
std::string ReadCpuModel(std::string_view text);

// Lower-case hexadecimal.
std::string ReadCommit(std::string_view text);

// "12", "#12", "1,234", or "12.0" as a data frame writes it. Zero is what databases hold for none.
std::optional<int> ReadCount(std::string_view text);

Direction ReadDirection(std::string_view text);

}  // namespace nightjar
