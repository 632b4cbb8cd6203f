#pragma once

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// One results file of airspeed velocity: a run of one commit in one environment. Versions 1 and 2 of its format.
bool IsAsv(const JsonNode& root);
void ReadAsv(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
