#pragma once

#include <optional>
#include <vector>

#include "analysis/judge/findings.h"

namespace nightjar {

// How strong a finding must be to raise an alarm, by the suite's own record of findings that faded.
//
// Each earlier night gives one number: the strength of its strongest finding that would have been a false alarm. The
// bar is an order statistic of those, Wilks' tolerance limit, so it assumes nothing of how the noise is distributed.
class AlarmBar {
 public:
  // What a faded finding counts with: the Strength of its strongest look, or the score of its first alone.
  enum class Measure : uint8_t { kStrength, kFirstScore };

  // No budget, and so no bar.
  AlarmBar() = default;
  // `earlier` are the nights before the one at `tonight`. Only what was known of them by then counts, so that the bar
  // does not move while tonight's findings are followed.
  AlarmBar(std::span<const NightFindings* const> earlier, Place tonight, const LearnedRules& rules,
           Measure measure = Measure::kStrength);

  bool IsClearedBy(double strength) const { return !bar_ || strength > *bar_; }

  int nights() const { return nights_; }
  // On how many of them a finding at least this strong faded.
  int NightsFadedAt(double strength) const;

 private:
  int nights_ = 0;
  std::vector<double> faded_;  // Strongest first. Nights without such a finding have no entry.
  std::optional<double> bar_;
};

}  // namespace nightjar
