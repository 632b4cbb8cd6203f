#pragma once

#include "formats/json/json_node.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// The summary at the end of a k6 test: from --summary-export, from handleSummary(), or in the machine-readable form.
bool IsK6Summary(const JsonNode& root);
void ReadK6Summary(const JsonNode& root, ResultsBuilder& builder);

}  // namespace nightjar
