#pragma once

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// Nightjar's own samples, with the long table's field names: one, a list of them, or {"samples": [...]}.
bool IsJsonSamples(const JsonNode& root);
void ReadJsonSamples(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
