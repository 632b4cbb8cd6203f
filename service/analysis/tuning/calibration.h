#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"

namespace nightjar {

// A metric's noise floor, and the band that follows from it: clean ends at the floor, watch at three times that.
struct ProposedBand {
  enum class Remark {
    // Why there is no band.
    kMixedDirections,
    kDidNotMove,
    kSwingsTooFar,
    // What weakens one.
    kWatchCutShort,
    kSharedWindow,
  };

  std::string metric;
  Direction better = Direction::kUnknown;
  Band current;
  double floor = 0;              // In the current band's scale.
  std::optional<Band> proposed;  // Empty where the floor gives no usable band.
  std::optional<Remark> remark;
};

// Each result is sorted by metric. Both throw InputError if no metric can be calibrated.

// The floor is the largest swing of PRs that cannot have changed anything, in method A or C. A window that other
// changes share counts only for a metric that has nothing better. Throws NotFoundError for an unknown PR.
std::vector<ProposedBand> CalibrateByControls(Assessor& assessor, const std::vector<PrNumber>& controls);

// Takes each recent nightly for a control. The floor is the swing that most of them stay within, as some hold real
// steps.
std::vector<ProposedBand> CalibrateByHistory(Assessor& assessor);

}  // namespace nightjar
