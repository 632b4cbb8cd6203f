#pragma once

#include <string>

#include "analysis/assess/nightly_summary.h"
#include "report/present/comment.h"

namespace nightjar {

enum class Medium { kMarkdown, kSlack };

std::string SummaryMarker(const ReportContext& context, std::string_view commit);
std::string SilenceMarker(const ReportContext& context, std::string_view commit);

// A nightly's summary. In markdown it starts with its marker.
std::string RenderSummary(const ReportContext& context, const NightlySummary& summary, Medium medium);

// What takes the place of that summary when all the runs of its commit have been retracted.
std::string RenderRetractedSummary(const ReportContext& context, const std::string& commit);

// Says that no nightly has come since `last`.
std::string RenderSilence(const ReportContext& context, const Nightly& last, Medium medium);

}  // namespace nightjar
