#pragma once

#include <string_view>

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

// JMH's results. Both forms give a benchmark the same series.
namespace nightjar {

// `-rf json`
bool IsJmh(const JsonNode& root);
void ReadJmh(const JsonNode& root, ResultsBuilder& builder);

// `-rf csv` or `-rf scsv`
bool IsJmhCsv(std::string_view text);
void ReadJmhCsv(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
