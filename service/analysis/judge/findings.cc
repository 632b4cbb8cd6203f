#include "analysis/judge/findings.h"

#include <algorithm>
#include <cmath>

#include "base/distributions.h"

namespace nightjar {
namespace {

// Noise that is normal may use this share of the budget. The rest is for the spikes and episodes of real machines.
constexpr double kNormalNoiseShare = 1.0 / 8;
// A rise stands while this share of it is left.
constexpr double kStandingShare = 1.0 / 3;

}  // namespace

Thresholds::Thresholds(size_t series, const LearnedRules& rules) {
  const auto count = static_cast<double>(std::max<size_t>(series, 1));
  const int looks = rules.follow_up + 1;
  significant_.assign(looks, rules.threshold + rules.threshold_per_tenfold * std::log10(count));
  const double chance = kNormalNoiseShare * rules.false_alarm_pct / 100 / count;
  for (int runs = 1; rules.HasBudget() && runs <= looks; ++runs) {
    // From the look at which a rise can have lasted, all of that chance may be spent.
    const double spent = std::min(1.0, runs / (std::floor(looks / 2.0) + 1));
    significant_[runs - 1] = std::max(significant_[runs - 1], NormalScoreOfTail(chance * spent));
  }
  stands_out_ = SignificantAtLast() - rules.watch_margin;
}

bool Finding::Stands(size_t look, size_t later) const {
  const auto shows = [&](const Look& one) {
    return one.rise >= kStandingShare * looks[look].rise && one.evidence >= least_evidence;
  };
  if (later == look) return true;
  // After a fall, a rise counts only if it is still best dated to post. Otherwise it is a later window's.
  if (looks[later].score > 0) return shows(looks[later]);
  return std::all_of(looks.begin() + look + 1, looks.begin() + later + 1, shows);
}

Notes NightFindings::NotesOf(SeriesId id) const {
  const auto found = std::ranges::lower_bound(notes, id, {}, &std::pair<SeriesId, Notes>::first);
  return found != notes.end() && found->first == id ? found->second : Notes();
}

std::span<const Finding> NightFindings::Of(SeriesId id) const {
  return {std::ranges::lower_bound(findings, id, {}, &Finding::series),
          std::ranges::upper_bound(findings, id, {}, &Finding::series)};
}

}  // namespace nightjar
