#pragma once

#include <string>
#include <vector>

#include "formats/rules/toml_table.h"
#include "model/rules.h"

namespace nightjar {

// The most that a band's edge, or a least change, may be.
inline constexpr double kMaxBandEdge = 1e12;

// Adds the file's [[series]] entries to those that it inherits. `name` is the file's, for warnings.
void ReadSeriesRules(TomlTable& file, const std::string& name, std::vector<SeriesRule>& entries);

// The table's `judge`, if it has one.
std::optional<JudgeKind> ReadJudge(TomlTable& table);

}  // namespace nightjar
