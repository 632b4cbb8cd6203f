#pragma once

#include <functional>
#include <optional>

#include "analysis/assess/assessor.h"
#include "report/present/links.h"
#include "report/present/templates.h"

namespace nightjar {

// What every report is made from.
struct ReportContext {
  Assessor& assessor;
  const Templates& templates;
  Links links;
  bool takes_commands = false;   // A service is listening for "/nightjar".
  bool shares_issue = false;     // Other branches' summaries go to the same place.
  bool alarm_withdrawn = false;  // This PR's comment once alarmed, and the finding is gone.
  bool takes_runs = false;       // "/nightjar run" has a workflow to start.
  // The number of a regression's issue, if it has one. The function itself may be empty.
  std::function<std::optional<int>(const Regression&)> issue_of = {};
  std::function<std::optional<int>(const FailureEpisode&)> issue_of_failure = {};

  const Snapshot& snapshot() const { return assessor.snapshot(); }
};

}  // namespace nightjar
