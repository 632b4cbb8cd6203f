#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// Moves the suffix of "scenario[backend]" to the backend. If the backend is given, even as none, only a suffix that
// repeats it goes.
SeriesName WithBackendSplit(SeriesName name, bool backend_is_given);

// True if a header of results stands at or near the top.
bool IsResultsTable(std::string_view text);

// A long table, with a metric and a value in each row; or a wide one, with a column for each metric.
void ReadResultsTable(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
