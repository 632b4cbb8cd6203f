#include "analysis/regress/regression.h"

#include <array>

namespace nightjar {
namespace {

constexpr std::array kStateNames = {"recovered", "dismissed", "acknowledged", "open"};

}  // namespace

std::string_view Name(TriageState state) { return kStateNames.at(static_cast<size_t>(state)); }

std::optional<TriageState> ParseTriageState(std::string_view name) {
  const auto* found = std::ranges::find(kStateNames, name);
  if (found == kStateNames.end()) return std::nullopt;
  return static_cast<TriageState>(found - kStateNames.begin());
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
