#pragma once

#include <string>

#include "report/present/summary.h"

namespace nightjar {

// What takes the place of a summary when all the runs of its commit have been retracted.
std::string RenderRetractedSummary(const ReportContext& context, const std::string& commit);

// Says that no results have come since those of `last`. Nightlies can stop twice on one commit, so the marker also
// holds when those arrived.
std::string SilenceMarker(const ReportContext& context, const Nightly& last);
std::string RenderSilence(const ReportContext& context, const Nightly& last, Medium medium);

}  // namespace nightjar
