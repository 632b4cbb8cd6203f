#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/results_reader.h"
#include "model/pull_request.h"

namespace nightjar {

// The merged and the open PRs in a table or in the output of `gh pr list --json`, each once. Throws InputError.
std::vector<PullRequest> ReadPulls(std::string_view bytes, const std::string& name, const TableHints& hints = {});

}  // namespace nightjar
