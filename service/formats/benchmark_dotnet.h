#pragma once

#include "formats/json_node.h"
#include "formats/results_builder.h"

namespace nightjar {

// What BenchmarkDotNet's JSON exporters write, brief or full.
bool IsBenchmarkDotNet(const JsonNode& root);
void ReadBenchmarkDotNet(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
