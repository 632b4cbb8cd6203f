#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "formats/json/json_node.h"

namespace nightjar {

// A benchmark's parameters, by name.
using BenchmarkParameters = std::map<std::string, std::string>;

BenchmarkParameters ReadParameters(const JsonNode& object);

// "name/a=1,b=2", and then those of `more` that are not empty.
std::string WithParameters(std::string name, const BenchmarkParameters& parameters,
                           std::initializer_list<std::string> more = {});

}  // namespace nightjar
