#include "analysis/judge/alarm_bar.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/distributions.h"

namespace nightjar {
namespace {

// How sure the record must make it that the bar keeps to the budget.
constexpr double kConfidence = 0.75;
// Past the strongest finding on record, this much more strength is taken to make one e times rarer.
constexpr double kTailScale = 1.5;
// A series that fell below its baseline by this many times the rise did not drift back: a larger change overtook it.
constexpr double kOvertakenFactor = 3;

std::optional<double> StrongestFaded(const NightFindings& night, Place tonight, AlarmBar::Measure measure) {
  const bool first_only = measure == AlarmBar::Measure::kFirstScore;
  std::optional<double> strongest;
  for (const Finding& finding : night.findings) {
    if (finding.improves || finding.ended_by_revert) continue;
    const size_t known = std::ranges::upper_bound(finding.looks, tonight, {}, &Look::through) - finding.looks.begin();
    for (size_t i = 0; i + 1 < known && (i == 0 || !first_only); ++i) {
      const Look& look = finding.looks[i];
      if (!look.may_alarm || look.score <= night.thresholds.SignificantAfter(i + 1)) continue;
      if (finding.Stands(i, known - 1)) continue;
      if (-finding.looks[known - 1].lowest > kOvertakenFactor * look.rise) continue;
      strongest = std::max(strongest, std::optional(first_only ? look.score : Strength(look, i + 1)));
    }
  }
  return strongest;
}

}  // namespace

AlarmBar::AlarmBar(std::span<const NightFindings* const> earlier, Place tonight, const LearnedRules& rules,
                   Measure measure) {
  for (const NightFindings* night : earlier) {
    nights_ += night->judged > 0 ? 1 : 0;
    if (const auto strength = StrongestFaded(*night, tonight, measure)) faded_.push_back(*strength);
  }
  if (faded_.empty()) return;
  std::ranges::sort(faded_, std::greater());

  // If nights passed the true bar at just the budget's rate, at least `rank` on record would probably have.
  const double budget = rules.false_alarm_pct / 100;
  size_t rank = 0;
  while (rank <= faded_.size() && BinomialTail(static_cast<int>(rank) + 1, nights_, budget) >= kConfidence) ++rank;
  if (rank > faded_.size()) return;
  if (rank > 0) {
    bar_ = faded_[rank - 1];
  } else {
    // The record is too short for so small a budget, so its tail is extrapolated as an exponential one.
    const double nights_needed = std::log1p(-kConfidence) / std::log1p(-budget);
    bar_ = faded_.front() + kTailScale * std::log(nights_needed / nights_);
  }
}

int AlarmBar::NightsFadedAt(double strength) const {
  return static_cast<int>(std::ranges::count_if(faded_, [&](double faded) { return faded >= strength; }));
}

}  // namespace nightjar
