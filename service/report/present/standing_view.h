#pragma once

#include "report/present/presenter.h"
#include "report/present/report_context.h"

namespace nightjar {

// Sets where a PR stands: the regression that leads its report, whether and why it is cleared of that, how that ended,
// and the regressions that it fixed.
void SetStanding(const ReportContext& context, const Presenter& show, const Assessment& assessment, View& view);

}  // namespace nightjar
