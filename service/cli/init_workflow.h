#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nightjar {

inline constexpr std::string_view kInitWorkflowPath = ".github/workflows/nightjar.yml";

struct WorkflowChoices {
  std::string branch;
  std::string command;  // That runs the benchmarks. Empty leaves a step that fails, and says what to put there.
  std::vector<std::string> files;
  std::string action;  // As `uses` takes it.
};

// Empty for a build that was not told where Nightjar's releases are.
std::string OwnAction();

// A workflow that runs `nightjar ci`.
std::string WorkflowText(const WorkflowChoices& choices);

}  // namespace nightjar
