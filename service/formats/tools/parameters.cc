#include "formats/tools/parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace nightjar {

BenchmarkParameters ReadParameters(const JsonNode& object) {
  BenchmarkParameters parameters;
  object.ForEachMember([&](const std::string& key, const JsonNode& value) { parameters[key] = value.Text(); });
  return parameters;
}

std::string WithParameters(std::string name, const BenchmarkParameters& parameters,
                           std::initializer_list<std::string> more) {
  char separator = '/';
  const auto append = [&](const std::string& parameter) {
    if (!parameter.empty()) name.append(1, std::exchange(separator, ',')).append(parameter);
  };
  for (const auto& [key, value] : parameters) append(fmt::format("{}={}", key, value));
  std::for_each(more.begin(), more.end(), append);
  // A shell command or a parameter may span lines. Stored names have a space for each of these characters.
  std::replace_if(
      name.begin(), name.end(), [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return name;
}

}  // namespace nightjar
