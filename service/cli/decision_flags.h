#pragma once

#include <string>
#include <vector>

#include "analysis/assess/project.h"

namespace CLI {
class App;
}

namespace nightjar {

// What a service would have stored of people's decisions, for one answer.
struct DecisionFlags {
  std::vector<int> acknowledged;
  std::vector<int> not_mine;
  std::vector<int> blamed;
  std::vector<std::string> acknowledged_regressions;
  std::vector<std::string> dismissed;
  std::vector<std::string> acknowledged_rows;
  std::vector<std::string> muted;
  std::vector<std::string> retired;

  void AddTo(CLI::App& command);
  // Publishes the project's one branch with these decisions in force. Throws InputError, naming the flag.
  BranchView Publish(Project& project) const;
};

}  // namespace nightjar
