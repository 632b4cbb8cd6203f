#pragma once

#include "report/present/presenter.h"

namespace nightjar {

// Sets "chart", the source of a Mermaid xychart of the row's series around its step, and the list "chart_points", with
// the same values as text. A nightly that lacks the series is in neither. It ends at `through`, and has few enough
// points for its labels to be read and for Gitea, which draws no chart of over 5,000 characters.
void SetStepChart(const Presenter& show, const Row& row, Place through, View& view);

}  // namespace nightjar
