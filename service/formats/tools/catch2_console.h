#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// What the console reporter of Catch2 v2 or v3 prints, after CleanLog.
bool IsCatch2Console(std::string_view text);
void ReadCatch2Console(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
