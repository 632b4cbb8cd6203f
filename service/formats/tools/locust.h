#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// The file PREFIX_stats.csv of `locust --csv PREFIX`.
bool IsLocustStats(std::string_view text);
void ReadLocustStats(std::string_view text, ResultsBuilder& builder);

// PREFIX_stats_history.csv, whose rows are moments of one run. Its header would also pass for a wide table's.
bool IsLocustHistory(std::string_view text);

}  // namespace nightjar
