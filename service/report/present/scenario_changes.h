#pragma once

#include <span>

#include "report/present/presenter.h"

namespace nightjar {

// Sets "windows": for each pair of nightlies around any of `pulls`, what each scenario did. PRs that share a window
// share its numbers, so it is given once. The assessments may have either Detail.
void SetScenarioChanges(Assessor& assessor, const Presenter& show, std::span<const Assessment> pulls, View& view);

}  // namespace nightjar
