#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "model/results.h"

namespace nightjar {

// A value or an error in a cargo log, from any harness. Its views last only while it is being reported.
struct CargoFinding {
  std::string_view name;  // Empty for an error of the whole program.
  std::string_view metric;
  std::optional<double> value;
  std::string_view unit;
  Direction direction = Direction::kUnknown;
};

using ReportFinding = std::function<void(const CargoFinding&)>;

}  // namespace nightjar
