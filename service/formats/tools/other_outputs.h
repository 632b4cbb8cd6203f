#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/json/json_node.h"

// Output of a known tool in a form that is not read, such as its rounded console table. Each function gives the cause
// for a refusal, which names the tool and the flag that writes what is read; or nothing, if it knows no such tool.
namespace nightjar {

std::optional<std::string> AdviceOnText(std::string_view log);
std::optional<std::string> AdviceOnJson(const JsonNode& root);

// For a table that would otherwise pass for a wide table of results.
std::optional<std::string> AdviceOnTable(std::string_view text);

}  // namespace nightjar
