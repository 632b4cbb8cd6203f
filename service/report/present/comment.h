#pragma once

#include <string>
#include <string_view>

#include "analysis/assess/verdicts.h"
#include "report/present/links.h"
#include "report/present/templates.h"

namespace nightjar {

// The first line of every verdict comment, whatever the template.
inline constexpr std::string_view kVerdictMarker = "<!-- nightjar:verdict -->";
std::string AlertMarker(Verdict verdict);

// What every report is made from.
struct ReportContext {
  Verdicts& verdicts;
  const Templates& templates;
  Links links;
  bool takes_commands = false;  // A service is listening for "/nightjar".
  bool shares_issue = false;    // Other branches' summaries go to the same place.

  const Project& project() const { return verdicts.project(); }
};

// `result` must have Detail::kFull. All are within kMaxCommentBytes.
std::string RenderComment(const ReportContext& context, const PullVerdict& result);
// The follow-up that announces a verdict which has worsened, since an edit notifies nobody.
std::string RenderAlert(const ReportContext& context, const PullVerdict& result);
// One line of plain text, for a check run or a commit status.
std::string RenderHeadline(const ReportContext& context, const PullVerdict& result);

}  // namespace nightjar
