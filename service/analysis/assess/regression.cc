#include "analysis/assess/regression.h"

#include <array>

namespace nightjar {

std::string_view Name(TriageState state) {
  static constexpr std::array kNames = {"recovered", "dismissed", "acknowledged", "open"};
  return kNames.at(static_cast<size_t>(state));
}

std::string_view Name(Cleared cleared) {
  static constexpr std::array kNames = {"not-mine", "other-window", "inert-paths", "branch-run", "blamed-other"};
  return kNames.at(static_cast<size_t>(cleared));
}

std::string_view Name(NamedBy named_by) {
  static constexpr std::array kNames = {"person", "revert", "branch-run"};
  return kNames.at(static_cast<size_t>(named_by));
}

}  // namespace nightjar
