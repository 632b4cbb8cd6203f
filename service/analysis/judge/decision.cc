#include "analysis/judge/decision.h"

#include <algorithm>

namespace nightjar {
namespace {

// How many more nightlies at the same level would confirm it.
Wait WaitFor(const Finding& finding, const Thresholds& thresholds, const AlarmBar& bar) {
  const size_t runs = finding.looks.size();
  Look expected = finding.looks.back();
  Wait wait{.nightlies = 1, .record_nights = bar.nights()};
  if (expected.may_alarm && expected.score > thresholds.SignificantAfter(runs)) {
    wait.faded_nights = bar.NightsFadedAt(Strength(expected, runs));
  }
  if (expected.IsWatchAtMost()) return wait;
  expected.scatter = std::max(expected.scatter, finding.noise / expected.rise);
  while (wait.nightlies < finding.nightlies_left &&
         (expected.familiar || !bar.IsClearedBy(Strength(expected, runs + wait.nightlies)))) {
    ++wait.nightlies;
  }
  return wait;
}

// True if the rise that a look saw was in each of the first three runs, and has gone since. Spikes rarely come three in
// a row, so that was a regression with a quick fix.
bool WasFixed(const Finding& finding, size_t look) {
  constexpr int kRuns = 3;
  const auto is_high = [&](const Look& one) { return one.latest > finding.looks[look].rise / 2; };
  const auto fell = std::ranges::find_if_not(finding.looks, is_high);
  return fell - finding.looks.begin() >= kRuns && fell != finding.looks.end() &&
         std::none_of(fell, finding.looks.end(), is_high);
}

}  // namespace

Decision Decide(const Finding& finding, const Thresholds& thresholds, const AlarmBar& bar) {
  const size_t last = finding.looks.size() - 1;
  const bool is_over = finding.nightlies_left <= 0;
  bool has_faded = false;
  bool alarm_had_held = false;
  for (size_t i = 0; i <= last; ++i) {
    const Look& look = finding.looks[i];
    if (look.score <= thresholds.StandsOut()) continue;
    if (finding.ended_by_revert) {
      return {look.under_edge || look.one_tick ? Status::kWatch : Status::kRegression, Confirmation::kRecovered};
    }
    const bool alarmed = look.may_alarm && look.score > thresholds.SignificantAfter(i + 1) &&
                         (look.has_lasted || (is_over && i == last) || bar.IsClearedBy(Strength(look, i + 1)));
    if (!finding.Stands(i, last)) {
      if (alarmed && WasFixed(finding, i)) return {Status::kRegression, Confirmation::kRecovered};
      has_faded = true;
      alarm_had_held = alarm_had_held || (alarmed && finding.Stands(i, std::max<size_t>(i, 1)));
    } else if (alarmed) {
      return {Status::kRegression, last == 0 ? Confirmation::kUnconfirmed : Confirmation::kConfirmed};
    }
  }

  const Look& latest = finding.looks[last];
  if (latest.score > thresholds.StandsOut()) {
    Decision decision{Status::kWatch, Confirmation::kConfirmed};
    const bool seen_twice = latest.through != finding.looks.front().through;
    if (is_over || (latest.IsWatchAtMost() && seen_twice)) return decision;
    decision.confirmation = Confirmation::kUnconfirmed;
    decision.wait = WaitFor(finding, thresholds, bar);
    return decision;
  }
  // An alarm that a second run bore out may have been real, and fixed since. That is no reason to call it clean.
  if (has_faded) return {alarm_had_held ? Status::kWatch : Status::kClean, Confirmation::kRecovered};
  return {};
}

}  // namespace nightjar
