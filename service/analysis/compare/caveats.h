#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/compare/adjacent.h"

// The sentences that qualify a comparison. Users' text stands in code spans, so each is safe as markdown.
namespace nightjar {

// What the checks found in these windows and rows. Rows of info metrics are ignored.
std::vector<std::string> CheckCaveats(const Project& project, std::span<const Window> windows,
                                      std::span<const Row> rows);

// The same, and what is missing, awaited or failing in the baseline.
std::vector<std::string> AdjacentCaveats(const Project& project, const Adjacent& adjacent);

// "`scenario[backend] metric`", unquoted.
std::string SeriesLabel(const Series& series);

// A [[confounds]] entry for a rules file.
std::string RulesEntry(const Project& project, const SuspectedConfound& suspected);

}  // namespace nightjar
