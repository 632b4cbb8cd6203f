#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// The output of `cargo bench`, after CleanLog. One run may hold lines from libtest, Criterion, divan and gungraun.
bool IsCargoBench(std::string_view text);
void ReadCargoBench(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
