#pragma once

#include <functional>
#include <string>

#include "analysis/review/nightly_summary.h"
#include "report/present/presenter.h"
#include "report/present/report_context.h"

namespace nightjar {

enum class Medium { kMarkdown, kSlack };

// The first line of a comment of some `kind` about a nightly.
std::string NightlyMarker(const ReportContext& context, std::string_view kind, std::string_view commit);
std::string SummaryMarker(const ReportContext& context, std::string_view commit);

// Renders the template `name` for the medium, with what every text about a nightly sees. Markdown starts with `marker`.
std::string RenderForNightly(const ReportContext& context, const Nightly& nightly, Medium medium,
                             const std::string& name, const std::string& marker,
                             const std::function<View(const Presenter&)>& make_view);

std::string RenderSummary(const ReportContext& context, const NightlySummary& summary, Medium medium);

}  // namespace nightjar
