#include "analysis/judge/step_search.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/judge/suite_level.h"
#include "analysis/judge/timer_ticks.h"

namespace nightjar {
namespace {

// After this many runs, a rise counts even if the whole suite shared it.
constexpr size_t kRunsToOutlastMachine = 8;
// Reruns of pre and post that differ by less than this share of a rise are alike.
constexpr double kPairedShare = 1.0 / 3;
// A series whose values stay within this share of its least change is not looked at, if the suite's level stays within
// the rest.
constexpr double kQuietShare = 0.7;

// A quick test on the bare values, which most series pass on most nights.
bool StaysPut(const SeriesStep& step) {
  if (!step.post_runs.empty() ||
      (!step.machines.empty() && std::ranges::count(step.machines, step.machines[0]) < std::ssize(step.machines))) {
    return false;
  }
  const double margin = kQuietShare * step.min_change_pct / 100;
  const double usual = RecentMedian(step.Before());
  if (usual <= 0 || step.Pre() <= 0) return std::ranges::count(step.values, usual) == std::ssize(step.values);
  if (std::abs(step.Post() / step.Pre() - 1) > 2 * margin) return false;
  int above = 0;
  int below = 0;
  int runs = 0;
  for (const double value : step.FromPost()) {
    above += value > usual * (1 + margin) ? 1 : 0;
    below += value < usual * (1 - margin) ? 1 : 0;
    if (2 * std::max(above, below) >= ++runs) return false;
  }
  return true;
}

// Looks at the steps of the series that ran together.
class SuiteSearch {
 public:
  SuiteSearch(std::span<const SeriesStep> steps, const LearnedRules& rules, NightFindings& night)
      : rules_(rules), night_(night), suite_(steps, rules), ticks_(steps) {}

  bool SuiteMoved() const { return suite_.LargestMove() > (1 - kQuietShare) * rules_.min_change_pct / 100; }

  void Examine(const SeriesStep& step) {
    const LevelledSeries series(step, rules_);
    Notes notes;
    if (std::cmp_less(series.history.post, rules_.min_history)) {
      const bool own_nights_suffice = std::cmp_greater(series.history.costs.size(), rules_.min_history);
      if (!suite_.NoiseToLend(true) && !own_nights_suffice) {
        notes.Add(Note::kShortHistory);
        night_.notes.emplace_back(step.series, notes);
        return;
      }
      if (!own_nights_suffice) notes.Add(Note::kBorrowedNoise);
    }
    const CostHistory net = suite_.Net(series);
    for (const bool improves : {false, true}) {
      if (auto finding = Find(step, series, net, improves, notes)) night_.findings.push_back(std::move(*finding));
    }
    ExplainChange(step, series, notes);
    if (!notes.Empty()) night_.notes.emplace_back(step.series, notes);
  }

 private:
  FittedSeries Fit(const LevelledSeries& series, const CostHistory& history, bool net, bool mirrored) const {
    double lent = 0;
    if (std::cmp_less(history.post, rules_.min_history)) {
      lent = std::max(suite_.NoiseToLend(net).value_or(0), NoiseBesideStep(history, series.rules).value_or(0));
    }
    return {mirrored ? history.Mirrored() : history, series.rules, lent, series.nights_on_machine};
  }

  // False if no look can see a step that begins at post.
  static bool MayRise(const CostHistory& history, double least, bool mirrored) {
    const double sign = mirrored ? -1 : 1;
    const double pre = sign * history.Before().back();
    const double lowest = std::min(pre, sign * RecentMedian(history.Before()));
    const auto high = [&](double cost) { return sign * cost - lowest >= least; };
    return sign * history.FromPost().front() > pre && std::ranges::any_of(history.FromPost(), high);
  }

  std::optional<Finding> Find(const SeriesStep& step, const LevelledSeries& series, const CostHistory& net,
                              bool improves, Notes& notes) const {
    // Dead runs are left out of the baseline, so each further one would look like the first.
    if (!series.scale.around_zero() && step.Pre() <= 0 && step.Post() <= 0) return {};
    const CostScale scale = improves ? series.scale.Mirrored() : series.scale;
    const double usual = series.scale.ValueOf(RecentMedian(series.history.Before()));
    Finding finding{.series = step.series,
                    .improves = improves,
                    .least = scale.RiseOf(step.min_change_pct, step.min_change_abs, usual),
                    .least_evidence = std::min(rules_.threshold, night_.thresholds.StandsOut()),
                    .nightlies_left = rules_.follow_up + 1 - static_cast<int>(step.FromPost().size())};
    if (!MayRise(net, finding.least, improves) && !MayRise(series.history, finding.least, improves)) return {};

    const FittedSeries fitted = Fit(series, net, true, improves);
    finding.looks = fitted.Looks(finding.least);
    finding.noise = fitted.core_noise();
    const double sign = improves ? -1 : 1;
    // The baseline is shown beside measured values, so it gets back what was taken out of the recent ones.
    const double taken_out = RecentMedian(ReadCosts(step, scale).Before()) - sign * RecentMedian(net.Before());
    finding.baseline = scale.ValueOf(fitted.baseline() + taken_out);
    Notes own_notes;
    if (suite_.Known()) LookAtGross(series, finding, own_notes);
    HoldBack(step, series, finding, own_notes);
    if (std::ranges::max(finding.looks, {}, &Look::score).score <= night_.thresholds.StandsOut()) return {};
    finding.level = scale.ValueOf(fitted.baseline() + taken_out + finding.looks.back().rise);
    if (!improves) notes.Add(own_notes);
    return finding;
  }

  // The net costs miss a rise that the whole suite shares, and taking the suite out can add noise. So each look is
  // taken at the gross costs too, and the clearer of the two counts.
  void LookAtGross(const LevelledSeries& series, Finding& finding, Notes& notes) const {
    const std::vector<Look> looks = Fit(series, suite_.Gross(series), false, finding.improves).Looks(finding.least);
    for (size_t i = 0; i < looks.size(); ++i) {
      Look& look = finding.looks[i];
      Look gross = looks[i];
      look.lowest = gross.lowest;
      look.latest = gross.latest;
      // To stand still while the suite slows down earns no credit.
      if (finding.improves && gross.rise < finding.least) look.score = look.evidence = 0;
      const Look suite = suite_.LookThrough(gross.through, finding.improves);
      if (series.FollowsMachines() && suite.rise > rules_.machine_share * gross.rise) {
        // A shared rise counts as far as the suite's own stands out, until it has outlasted any slow machine.
        if (i + 1 < kRunsToOutlastMachine) gross.score = std::min(gross.score, suite.score);
        gross.score -= rules_.machine_margin;
        gross.evidence -= rules_.machine_margin;
        // On a pool of runners, a run of slow ones is chance.
        if (!gross.has_stayed && suite_.ReturnsFrom(suite.rise, finding.improves) > rules_.familiar_visits) continue;
        if (i + 1 < kRunsToOutlastMachine && gross.score <= night_.thresholds.StandsOut()) continue;
      }
      // A rise that the gross costs date to another night lends this one nothing.
      if (look.score > 0 && gross.score <= 0) continue;
      const double rise = std::max(look.rise, gross.rise);
      const double evidence = std::max(look.evidence, gross.evidence);
      if (gross.score >= look.score && gross.score > 0) look = gross;
      look.evidence = evidence;
      look.rise = rise;
    }
    const double suite_rise = finding.improves ? -suite_.RiseAtPost() : suite_.RiseAtPost();
    const bool stands_out =
        suite_.LookThrough(looks.front().through, finding.improves).score > night_.thresholds.StandsOut();
    if (stands_out && series.FollowsMachines() && suite_rise > rules_.machine_share * looks.front().rise &&
        suite_rise <= std::log(rules_.machine_max_factor)) {
      finding.looks.front().may_alarm = false;
      if (looks.size() == 1) notes.Add(Note::kMachineSlow);
    }
  }

  // True if pre, measured again, has risen, and post's latest run is hardly worse than that.
  static bool PreRoseToo(const LevelledSeries& series, const Finding& finding, double rise) {
    if (series.pre_reruns.empty() || rise <= 0) return false;
    const CostHistory& history = series.history;
    const size_t latest =
        std::ranges::upper_bound(history.places, history.places[history.post]) - history.places.begin() - 1;
    const double sign = finding.improves ? -1 : 1;
    const double rerun = series.pre_reruns.back();
    return sign * (rerun - history.Before().back()) > kPairedShare * rise &&
           sign * (history.costs[latest] - rerun) < kPairedShare * rise;
  }

  // True if a runner that the series has not met may account for the rise through look `index`.
  bool MayBeNewMachine(const SeriesStep& step, const LevelledSeries& series, size_t index, double rise) const {
    const size_t post = series.history.post;
    if (!series.IsOnNewMachine(post) || (step.time_unit.empty() && !series.FollowsMachines())) return false;
    // No machine singles out one series by so much.
    if (suite_.Known() && series.FollowsMachines() && rise > std::log(rules_.machine_max_factor)) return false;
    size_t runs = 0;
    for (size_t i = 0; i <= index; ++i) runs += series.IsOnNewMachine(post + i) ? 1 : 0;
    return 2 * runs > index;
  }

  // Marks the looks that may not raise an alarm, however strong they are.
  void HoldBack(const SeriesStep& step, const LevelledSeries& series, Finding& finding, Notes& notes) const {
    const auto dead = [](double value) { return value <= 0; };
    const bool dead_again = !series.scale.around_zero() && dead(step.Post()) &&
                            std::ranges::count_if(step.Before(), dead) >= rules_.familiar_visits;
    const CostScale scale = finding.improves ? series.scale.Mirrored() : series.scale;
    const double edge = scale.RiseOf(step.min_alarm_pct, 0, 1);
    const double tick = scale.RiseOf(0, kLeastTicks * ticks_.Of(step), finding.baseline);
    for (size_t i = 0; i < finding.looks.size(); ++i) {
      Look& look = finding.looks[i];
      const bool new_machine = MayBeNewMachine(step, series, i, look.rise);
      const bool pre_rose = PreRoseToo(series, finding, look.rise);
      look.under_edge = !finding.improves && look.rise < edge;
      look.one_tick = look.rise < tick;
      look.not_code = new_machine || pre_rose;
      if (look.IsWatchAtMost() || (dead_again && (i == 0 || finding.improves))) look.may_alarm = false;
      if (i + 1 < finding.looks.size()) continue;
      if (new_machine) notes.Add(Note::kNewMachine);
      if (pre_rose) notes.Add(Note::kPreRoseToo);
    }
  }

  // Says why a change from pre to post that is large enough to count may be none.
  void ExplainChange(const SeriesStep& step, const LevelledSeries& series, Notes& notes) const {
    const CostHistory& history = series.history;
    const double change = series.scale.CostOf(step.Post()) - series.scale.CostOf(step.Pre());
    if (std::abs(change) < std::log1p(step.min_change_pct / 100) || change == 0) return;
    if (std::abs(step.Post() - step.Pre()) < kLeastTicks * ticks_.Of(step)) return notes.Add(Note::kTimerTick);
    const bool found = !night_.findings.empty() && night_.findings.back().series == step.series;
    if (found) return;
    const double recent = RecentMedian(history.Before());
    if (series.IsOnNewMachine(history.post)) {
      notes.Add(Note::kNewMachine);
    } else if (change > 0 && suite_.RiseAtPost() > rules_.machine_share * change) {
      notes.Add(Note::kMachineSlow);
    } else if (2 * std::abs(history.FromPost().front() - recent) < std::abs(history.Before().back() - recent)) {
      notes.Add(Note::kRebound);
    }
  }

  const LearnedRules& rules_;
  NightFindings& night_;
  SuiteLevel suite_;
  TimerTicks ticks_;
};

}  // namespace

NightFindings FindSteps(std::span<const std::vector<SeriesStep>> suites, const LearnedRules& rules) {
  NightFindings night;
  for (const std::vector<SeriesStep>& steps : suites) night.judged += steps.size();
  night.thresholds = Thresholds(night.judged, rules);
  for (const std::vector<SeriesStep>& steps : suites) {
    std::vector<bool> moved(steps.size());
    for (size_t i = 0; i < steps.size(); ++i) {
      moved[i] = std::cmp_less(steps[i].post, rules.min_history) || !StaysPut(steps[i]);
    }
    if (std::ranges::count(moved, true) == 0) continue;
    SuiteSearch search(steps, rules, night);
    const bool suite_moved = search.SuiteMoved();
    for (size_t i = 0; i < steps.size(); ++i) {
      if (moved[i] || suite_moved) search.Examine(steps[i]);
    }
  }
  std::ranges::stable_sort(night.findings, {}, &Finding::series);
  std::ranges::sort(night.notes, {}, &std::pair<SeriesId, Notes>::first);
  return night;
}

}  // namespace nightjar
