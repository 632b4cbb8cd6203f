#pragma once

#include "formats/rules/toml_table.h"
#include "model/learned_rules.h"

namespace nightjar {

// Reads the keys that the [learned] table has over `rules`.
void ReadLearnedRules(TomlTable& table, LearnedRules& rules);

}  // namespace nightjar
