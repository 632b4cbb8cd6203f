#pragma once

#include <string_view>

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// github-action-benchmark's custom JSON: a list of name, unit and value.
bool IsCustomJson(const JsonNode& root);
void ReadCustomJson(const JsonNode& root, ResultsBuilder& builder);

// The history that it keeps, with a run for each entry.
bool IsActionHistory(const JsonNode& root);
void ReadActionHistory(const JsonNode& root, ResultsBuilder& builder);

// The JSON that data.js assigns to a variable; any other text as it is.
std::string_view WithoutDataJsWrapper(std::string_view text);

}  // namespace nightjar
