#pragma once

#include <string>
#include <vector>

#include "model/rules.h"
#include "report/answers/query.h"

namespace nightjar {

// What was read from a file, under the names and directions that `rules` give it.
// Its warnings are in the JSON; for other formats they are appended to `warnings`.
std::string RenderConversion(const Results& results, const Rules& rules, const Templates& templates, Format format,
                             std::vector<std::string>& warnings);

}  // namespace nightjar
