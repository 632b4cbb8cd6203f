#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// The lines that Benchmark.js gives for String(benchmark), after CleanLog.
bool IsBenchmarkJs(std::string_view text);
void ReadBenchmarkJs(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
