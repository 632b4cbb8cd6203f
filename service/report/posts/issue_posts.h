#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/regress/failure_episodes.h"
#include "report/present/report_context.h"

// The issue that follows a regression or a failure. Each body starts with `marker`. It mentions the series' owners and
// nobody else.
namespace nightjar {

inline constexpr std::string_view kIssueMarkerPrefix = "<!-- nightjar:";

std::string IssueMarker(bool failure, std::string_view id);

std::string RenderIssueTitle(const ReportContext& context, const Regression& regression);
std::string RenderIssueTitle(const ReportContext& context, const FailureEpisode& episode);

// For a regression of the nightlies. `dispatched` is true if the service has a workflow that measures the probe.
std::string RenderIssue(const ReportContext& context, const Regression& regression,
                        const std::optional<NextProbe>& probe, bool dispatched, const std::string& marker);
std::string RenderIssue(const ReportContext& context, const FailureEpisode& episode, const std::string& marker);

// For an issue whose subject is gone.
std::string RenderWithdrawnIssue(const ReportContext& context, bool failure, const std::string& marker);

// For one whose subject the issue `original` has. `marker` may be empty.
std::string RenderDuplicateIssue(const Templates& templates, const Links& links, int original,
                                 const std::string& marker);

}  // namespace nightjar
