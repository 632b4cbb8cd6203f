#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/numbers.h"
#include "model/status.h"

namespace nightjar {

// A regressed row as it stood when it was accepted.
struct AcceptedChange {
  std::string series;  // Its KeyWithTestbed.
  // In percent, or in points where the band is. Empty if no size is known, and then any size is covered.
  std::optional<double> worse_by;

  friend bool operator==(const AcceptedChange&, const AcceptedChange&) = default;
};

// Someone accepts a PR's verdict as it stood. What is found later is not covered.
struct Acknowledgement {
  PrNumber pr;
  std::string who;
  std::string why;
  Time at = 0;
  Verdict verdict = Verdict::kRegression;
  std::vector<AcceptedChange> changes;
  bool covers_all = false;  // As --ack does, which knows of no earlier state.
};

}  // namespace nightjar
