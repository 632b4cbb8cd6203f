#pragma once

#include <string>

#include "analysis/review/branch_state.h"

namespace nightjar {

// An SVG image. It holds no text of any user's.
std::string RenderBadge(const BranchState& state);

}  // namespace nightjar
