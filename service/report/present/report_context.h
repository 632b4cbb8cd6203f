#pragma once

#include "analysis/assess/assessor.h"
#include "report/present/links.h"
#include "report/present/templates.h"

namespace nightjar {

// What every report is made from.
struct ReportContext {
  Assessor& assessor;
  const Templates& templates;
  Links links;
  bool takes_commands = false;  // A service is listening for "/nightjar".
  bool shares_issue = false;    // Other branches' summaries go to the same place.

  const Snapshot& snapshot() const { return assessor.snapshot(); }
};

}  // namespace nightjar
