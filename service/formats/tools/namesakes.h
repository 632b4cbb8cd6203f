#pragma once

#include <fmt/format.h>

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"
#include "formats/text/results_builder.h"

namespace nightjar {

// Keeps apart different benchmarks that one program gave the same name: the second is "name#2". Merged, they would
// count as repetitions, and their median would hide a change in either.
class Namesakes {
 public:
  explicit Namesakes(ResultsBuilder& builder) : builder_(builder) {}

  // Call it once for each benchmark, in the file's order.
  std::string Scenario(const std::string& name) {
    const size_t use = ++uses_[name];
    if (use == 1) return name;
    if (use == 2) {
      builder_.Warn(fmt::format("only their order tells apart the benchmarks named {}; rename them", Quoted(name)));
    }
    return fmt::format("{}#{}", name, use);
  }

 private:
  ResultsBuilder& builder_;
  std::unordered_map<std::string, size_t> uses_;
};

// For a tool whose output does not show whether a name that comes again is the same benchmark: Catch2 runs a test case
// once for each section, but also once for each generated value.
class RepeatedNames {
 public:
  explicit RepeatedNames(ResultsBuilder& builder) : builder_(builder) {}

  void Note(const std::string& name) {
    if (seen_.insert(name).second) return;
    builder_.Warn(fmt::format(
        "the results named {} count as repetitions; if they measure different things, rename them", Quoted(name)));
  }

 private:
  ResultsBuilder& builder_;
  std::unordered_set<std::string> seen_;
};

}  // namespace nightjar
