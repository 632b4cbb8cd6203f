#pragma once

// formats/rules: rules files. A file is TOML, may extend another, and is refused for an unknown key. The service's
// configuration is read with the same TomlTable.

#include <functional>
#include <string>
#include <vector>

#include "model/results.h"
#include "model/rules.h"

namespace nightjar {

// Gives the bytes of a file, or throws InputError.
using FileLoader = std::function<std::string(const std::string& path)>;

// `source` is "keeper", "generic" or a path. Throws InputError with the file, the line and the cause.
Rules ReadRules(const std::string& source, const FileLoader& load = {});

bool IsBuiltInRules(const std::string& source);

// "keeper" if any of the series has one of its scenarios, else "generic".
std::string DefaultRulesFor(const std::vector<Series>& series);

}  // namespace nightjar
