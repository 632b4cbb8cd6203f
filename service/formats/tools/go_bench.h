#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// The output of `go test -bench`, with or without -json, after CleanLog.
bool IsGoBench(std::string_view text);
void ReadGoBench(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
