#pragma once

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// What BenchmarkDotNet's JSON exporters write, brief or full.
bool IsBenchmarkDotNet(const JsonNode& root);
void ReadBenchmarkDotNet(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
