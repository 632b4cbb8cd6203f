#pragma once

#include <string_view>

#include "formats/text/results_builder.h"

namespace nightjar {

// What the XML reporter of Catch2 v2 or v3 writes.
bool IsCatch2Xml(std::string_view text);
void ReadCatch2Xml(std::string_view text, ResultsBuilder& builder);

}  // namespace nightjar
