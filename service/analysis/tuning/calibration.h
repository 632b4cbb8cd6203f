#pragma once

#include <map>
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
    kDoubtfulRow,
  };

  std::string metric;
  Direction better = Direction::kUnknown;
  Band current;
  double floor = 0;              // In the current band's scale.
  std::optional<Band> proposed;  // Empty where the floor gives no usable band.
  std::optional<Remark> remark;
  // The scenarios in which it is not judged. A rule that gave it a band and left these out would have them judged.
  std::vector<std::string> info_in;
};

struct Calibration {
  std::vector<ProposedBand> bands;  // Sorted by metric.
  // A metric that goes both ways can have no band of its own. If it flags a control, these are widened for it.
  std::map<Direction, Band> direction_bands;

  // What keeps a control from being clean under any bands. With none of these, every control is.
  std::vector<SeriesId> beyond_bands;  // A rise from zero, say, or a fall to it.
  std::vector<PrNumber> not_measured;  // Controls that lack results, or have a failure counter.
};

// Both throw InputError if no metric can be calibrated.

// The floor is the largest swing of PRs that cannot have changed anything, in method A or C. A window that other
// changes share, a confound and suspect data count as far as they would flag a control; a shared window also for a
// metric that has nothing better. Throws NotFoundError for an unknown PR.
Calibration CalibrateByControls(Assessor& assessor, const std::vector<PrNumber>& controls);

// Takes each recent nightly for a control. The floor is the swing that most of them stay within, as some hold real
// steps.
Calibration CalibrateByHistory(Assessor& assessor);

}  // namespace nightjar
