#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "analysis/judge/looks.h"
#include "analysis/judge/row.h"

namespace nightjar {

// The scores, in standard errors, that count in a suite of some size.
class Thresholds {
 public:
  Thresholds() = default;
  // They grow with the number of series: the Bonferroni correction for multiple comparisons.
  Thresholds(size_t series, const LearnedRules& rules);

  // For a watch.
  double StandsOut() const { return stands_out_; }
  // For an alarm after so many runs, if the suite's record allows it too. Early looks ask for more, as in a group
  // sequential test, since the later ones can make up for what they miss.
  double SignificantAfter(size_t runs) const { return significant_[std::min(runs, significant_.size()) - 1]; }
  double SignificantAtLast() const { return significant_.back(); }

 private:
  double stands_out_ = 0;
  std::vector<double> significant_;
};

// A step of one series that stood out at some look.
struct Finding {
  SeriesId series = 0;
  bool improves = false;         // It is judged as the rise of a series that is better the other way.
  double baseline = 0;           // The value that post was held against.
  double level = 0;              // The value that it has had since, with the machine's part taken out.
  double least = 0;              // The smallest rise that counts.
  double least_evidence = 0;     // With less, a rise that once stood out is lost in the noise again.
  double noise = 0;              // Of an ordinary night.
  int nightlies_left = 0;        // Until the last look.
  bool ended_by_revert = false;  // Its looks end before that.
  std::vector<Look> looks;       // At least one.

  // True if the rise that one look saw is still there at a later one.
  bool Stands(size_t look, size_t later) const;
};

// What the series of one nightly showed, before the suite's record is asked whether that deserves an alarm.
struct NightFindings {
  size_t judged = 0;  // Series.
  Thresholds thresholds;
  std::vector<Finding> findings;                  // By series id.
  std::vector<std::pair<SeriesId, Notes>> notes;  // By series id. With `short-history`, the series was not judged.

  Notes NotesOf(SeriesId id) const;
  // At most one for each direction.
  std::span<const Finding> Of(SeriesId id) const;
};

}  // namespace nightjar
