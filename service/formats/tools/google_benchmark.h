#pragma once

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// What --benchmark_format=json writes.
bool IsGoogleBenchmark(const JsonNode& root);
void ReadGoogleBenchmark(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
