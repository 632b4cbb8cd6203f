#include "analysis/judge/learned_judge.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "analysis/judge/machine_level.h"
#include "analysis/judge/noise_model.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// Lets a change of exactly min_change_pct count, whatever the rounding.
constexpr double kCostSlack = 1e-9;
// A series that is negative on more of its nights than this has no ratios to learn from.
constexpr double kMostNegativeShare = 0.25;
// With this many values, the lowest and the highest are trimmed from a series' range.
constexpr size_t kLeastValuesToTrim = 4;
// A night is at a level if it lies within this many standard deviations of it.
constexpr double kAtLevelDeviations = 1.5;

// These are shares of the rise that is being judged.
constexpr double kAtLevelShare = 1.0 / 3;       // Nearer than this to the new level, or to the baseline, is at it.
constexpr double kHalfway = 0.5;                // A rise lasts while its nights stay above this, and is over below it.
constexpr double kBeganEarlierShare = 2.0 / 3;  // If pre had risen this far already, the rise is not this window's.
constexpr double kLikeSpikeShare = 0.75;        // A past spike this high is a precedent.

std::span<const double> EarlierValues(const SeriesStep& step, const LearnedRules& rules) {
  return step.values.first(step.post).last(std::min<size_t>(step.post, rules.history));
}

// Ratios need positive values, and say little of a series that is often negative.
bool CanLearnFrom(const SeriesStep& step, const LearnedRules& rules) {
  const auto before = EarlierValues(step, rules);
  const auto live = std::ranges::count_if(before, [](double value) { return value > 0; });
  if (live < rules.min_history || before.back() <= 0) return false;
  return live == std::ssize(before) ||
         std::ranges::count_if(before, [](double value) { return value < 0; }) <= kMostNegativeShare * before.size();
}

// For a series that lives around zero, where the bands would make +2,000 % of nothing: post lies no further outside
// the earlier values, less one outlier at each end, than they are spread. Zeros may be dead runs, and add no spread.
bool StaysInItsRange(const SeriesStep& step, const LearnedRules& rules) {
  const auto earlier = EarlierValues(step, rules);
  if (std::ssize(earlier) < rules.min_history) return false;
  const double post = step.values[step.post];
  std::vector<double> sorted(earlier.begin(), earlier.end());
  const bool best_is_zero = std::erase(sorted, 0.0) > 0 && step.better == Direction::kLower;
  if (post == earlier.back() || (post == 0 && best_is_zero)) return true;
  if (sorted.size() < 2) return false;
  std::ranges::sort(sorted);
  const size_t outliers = sorted.size() >= kLeastValuesToTrim ? 1 : 0;
  const double low = sorted[outliers];
  const double high = sorted[sorted.size() - 1 - outliers];
  return (post >= low - (high - low) || (post > 0 && best_is_zero)) && post <= high + (high - low);
}

// Leaves out the dead runs before post: as outliers without bound, they would make any change look familiar.
CostHistory ReadCosts(const SeriesStep& step, const LearnedRules& rules) {
  const size_t first = step.post - EarlierValues(step, rules).size();
  const size_t end = std::min(step.values.size(), step.post + 1 + rules.follow_up);
  CostHistory history;
  std::vector<double> values;
  values.reserve(end - first);
  history.places.reserve(end - first);
  for (size_t night = first; night < end; ++night) {
    if (night < step.post && step.values[night] <= 0) continue;
    values.push_back(step.values[night]);
    history.places.push_back(step.places[night]);
  }
  history.costs = Costs(values, step.better, step.values[step.post - 1]);
  history.post = values.size() - (end - step.post);
  return history;
}

// True if post is a dead run, zero or less, in a series that has had several.
bool RepeatsZeroResult(const SeriesStep& step, const LearnedRules& rules) {
  const auto dead = [](double value) { return value <= 0; };
  return dead(step.values[step.post]) &&
         std::ranges::count_if(EarlierValues(step, rules), dead) >= rules.familiar_visits;
}

// How often the series came to the level `shift` above its baseline, having been away from it.
int CountVisits(std::span<const double> costs, const NoiseModel& model, double shift) {
  const double tolerance = std::min(kAtLevelDeviations * model.core, shift * kAtLevelShare);
  int visits = 0;
  bool away = true;
  for (const double cost : costs) {
    const double rise = cost - model.baseline;
    if (std::abs(rise - shift) < tolerance) {
      visits += away ? 1 : 0;
      away = false;
    } else if (rise < shift * kAtLevelShare) {
      away = true;
    }
  }
  return visits;
}

// A rise that began at post and lasted.
struct Rise {
  double shift = 0;
  double score = 0;           // In standard errors. Zero for no rise, or a familiar one.
  double familiar_score = 0;  // What a familiar one would have had.
};

// A series' costs, and the noise of those before post.
class FittedSeries {
 public:
  FittedSeries(CostHistory history, const LearnedRules& rules)
      : history_(std::move(history)), rules_(rules), model_(FitNoise(history_.Before(), rules)) {
    // After a step at pre there is no telling it from an outlier, but a further rise is news either way.
    const double lead = history_.Before().back() - model_.baseline;
    if (lead > rules.split_threshold * model_.core && history_.FromPost().front() > history_.Before().back()) {
      model_.baseline += lead;
      model_.baseline_nights = 1;
      ExcludeClimbFromNoise();
    }
  }

  const CostHistory& History() const { return history_; }
  double Baseline() const { return model_.baseline; }
  double Above(size_t night) const { return history_.FromPost()[night] - model_.baseline; }

  // Over the first `nights` from post.
  Rise Measure(size_t nights) const {
    const auto after = history_.FromPost().first(nights);
    const double least = std::ranges::min(after) - model_.baseline;
    const double mean = std::accumulate(after.begin(), after.end(), 0.0) / static_cast<double>(nights);
    // The mean, capped at one deviation above the lowest night, so that one wild night does not carry the others.
    const double shift = std::min(mean - model_.baseline, least + model_.core);
    const double lead = history_.Before().back() - model_.baseline;
    if (shift <= 0 || least < shift * kHalfway || lead > shift * kBeganEarlierShare) return {};
    const double score = ShiftScore(model_, shift, nights, rules_);
    if (IsFamiliar(shift, nights)) return {.shift = shift, .familiar_score = score};
    return {.shift = shift, .score = score};
  }

  // The score that post would have if the next night were like it.
  double ScoreIfRepeated() const { return Above(0) > 0 ? ShiftScore(model_, Above(0), 2, rules_) : 0; }

  // True if a later night is halfway back from post, or less than `min_cost` above the baseline.
  bool FallsBack(double min_cost) const {
    const double limit = model_.baseline + std::max(min_cost, Above(0) * kHalfway);
    return std::ranges::any_of(history_.FromPost().subspan(1), [&](double cost) { return cost < limit; });
  }

  // True if pre lay far from the baseline, and post is most of the way back.
  bool Rebounds() const {
    const double lead = std::abs(history_.Before().back() - model_.baseline);
    return lead > rules_.split_threshold * model_.core && std::abs(Above(0)) < lead * kHalfway;
  }

 private:
  // The nights that climb straight to pre are each a level of their own, and no noise around another.
  void ExcludeClimbFromNoise() {
    const auto costs = history_.Before().last(model_.residuals.size());
    const double least_step = rules_.split_threshold * model_.core;
    for (size_t night = costs.size() - 1; night > 0 && costs[night] - costs[night - 1] > least_step; --night) {
      model_.residuals[night] = 0;
    }
  }

  // Past spikes can account for one bad night. Only a level that the series keeps coming to accounts for more.
  bool IsFamiliar(double shift, size_t nights) const {
    const int visits = CountVisits(history_.Before(), model_, shift);
    if (nights > 1) return visits > rules_.familiar_visits;
    return visits >= rules_.familiar_visits || CountSpikes(shift * kLikeSpikeShare) >= rules_.familiar_visits;
  }

  // A night that the series never came back from was a step, though too short to be fitted as a level.
  int CountSpikes(double height) const {
    const auto costs = history_.Before().last(model_.residuals.size());
    int spikes = 0;
    double lowest_since = costs.back();
    for (size_t night = costs.size(); night-- > 0;) {
      spikes += model_.residuals[night] > height && lowest_since < costs[night] - height * kHalfway ? 1 : 0;
      lowest_since = std::min(lowest_since, costs[night]);
    }
    return spikes;
  }

  CostHistory history_;
  const LearnedRules& rules_;
  NoiseModel model_;
};

// Judges the steps of one window. The threshold grows with the logarithm of their number, as a correction for multiple
// comparisons. It learns what the suite did in common only once a step needs that.
class WindowJudge {
 public:
  WindowJudge(std::span<const SeriesStep> steps, const LearnedRules& rules)
      : steps_(steps),
        rules_(rules),
        threshold_(rules.threshold + rules.threshold_per_tenfold * std::log10(std::max<size_t>(steps.size(), 1))) {}

  std::optional<LearnedFinding> JudgeStep(const SeriesStep& step) {
    const double pre = step.values[step.post - 1];
    if (!CanLearnFrom(step, rules_)) {
      return StaysInItsRange(step, rules_) ? std::optional(LearnedFinding{.baseline = pre}) : std::nullopt;
    }
    const double change = step.values[step.post] / pre - 1;
    if (change == 0 || std::abs(change) + kCostSlack < rules_.min_change_pct / 100) return {{.baseline = pre}};

    // An improvement is judged as the regression of a series that is better the other way.
    SeriesStep moved = step;
    moved.better = change < 0 ? Direction::kHigher : Direction::kLower;
    const bool improves = (change < 0) != (step.better == Direction::kHigher);
    const FittedSeries series(ReadCosts(moved, rules_), rules_);
    LearnedFinding finding = JudgeRise(series, CostOfPct(rules_.min_change_pct, moved.better), improves);
    if (RepeatsZeroResult(step, rules_) && (improves || finding.confirmation != Confirmation::kConfirmed)) {
      finding.status = std::min(finding.status, Status::kWatch);
    }
    if (improves) finding = {.improved = finding.status == Status::kRegression};
    finding.rebound = !finding.improved && !finding.confirmation && series.Rebounds();
    finding.baseline = ValueOfCost(series.Baseline(), moved.better);
    return finding;
  }

 private:
  // What the rest of the suite says of one series.
  struct SuiteView {
    double moved = 0;                 // The suite's rise at post.
    std::optional<FittedSeries> net;  // The series less the machine's part, if it follows the machine.
  };

  SuiteView ViewSuite(const CostHistory& series, bool mirrored) {
    if (std::ssize(steps_) < rules_.machine_min_series) return {};
    if (!machine_) {
      std::vector<CostHistory> suite;
      for (const SeriesStep& step : steps_) {
        if (CanLearnFrom(step, rules_)) suite.push_back(ReadCosts(step, rules_));
      }
      machine_.emplace(suite, rules_);
    }
    CostHistory machine = machine_->During(series);
    if (mirrored) std::ranges::transform(machine.costs, machine.costs.begin(), std::negate());
    SuiteView view{.moved = FittedSeries(machine, rules_).Above(0)};
    if (const std::optional<double> sensitivity = MachineSensitivity(series, machine, rules_)) {
      CostHistory net = series;
      for (size_t i = 0; i < net.costs.size(); ++i) net.costs[i] -= *sensitivity * machine.costs[i];
      view.net.emplace(std::move(net), rules_);
    }
    return view;
  }

  LearnedFinding JudgeRise(const FittedSeries& series, double min_cost, bool mirrored) {
    min_cost -= kCostSlack;
    if (series.Above(0) < min_cost) return {};
    const SuiteView suite = ViewSuite(series.History(), mirrored);
    const auto score = [&](size_t nights, bool net_only) {
      const Rise rise = series.Measure(nights);
      const Rise net = suite.net ? suite.net->Measure(nights) : Rise{};
      // The machine's part is only estimated, so what is left must be more than a sliver of it.
      const bool net_counts = net.shift >= std::max(min_cost, suite.moved * kHalfway);
      return std::max(rise.shift >= min_cost && !net_only ? rise.score : 0,
                      net_counts ? net.score - rules_.machine_margin : 0);
    };

    // Once confirmed, a step stays so: a later fix does not undo what this window did.
    const size_t at_hand = series.History().FromPost().size();
    for (size_t nights = 2; nights <= at_hand; ++nights) {
      if (score(nights, false) > threshold_) return {Status::kRegression, false, Confirmation::kConfirmed};
    }

    LearnedFinding finding{.machine_slow = suite.moved > rules_.machine_share * series.Above(0) &&
                                           suite.moved <= std::log(rules_.machine_max_factor)};
    const double first = score(1, finding.machine_slow);
    const bool suite_stands_out =
        finding.machine_slow && series.Measure(1).shift > 0 && series.ScoreIfRepeated() > threshold_;
    if (first <= threshold_ - rules_.watch_margin && !suite_stands_out) {
      return {.familiar = series.Measure(1).familiar_score > threshold_ && !series.FallsBack(min_cost)};
    }
    finding.status = first > threshold_ && at_hand == 1 ? Status::kRegression : Status::kWatch;
    finding.confirmation = Confirmation::kUnconfirmed;
    // A fast machine on a later night is no recovery.
    if ((suite.net && !finding.machine_slow ? *suite.net : series).FallsBack(min_cost)) {
      finding.status = Status::kClean;
      finding.confirmation = Confirmation::kRecovered;
    }
    return finding;
  }

  std::span<const SeriesStep> steps_;
  const LearnedRules& rules_;
  double threshold_;
  std::optional<MachineLevels> machine_;
};

}  // namespace

std::vector<std::optional<LearnedFinding>> JudgeSteps(std::span<const SeriesStep> steps, const LearnedRules& rules) {
  WindowJudge judge(steps, rules);
  std::vector<std::optional<LearnedFinding>> findings;
  findings.reserve(steps.size());
  for (const SeriesStep& step : steps) findings.push_back(judge.JudgeStep(step));
  return findings;
}

std::optional<double> UsualNoisePct(const SeriesStep& step, const LearnedRules& rules) {
  if (!CanLearnFrom(step, rules)) return std::nullopt;
  const auto earlier = EarlierValues(step, rules);
  std::vector<double> before(earlier.begin(), earlier.end());
  std::erase_if(before, [](double value) { return value <= 0; });
  const NoiseModel model = FitNoise(Costs(before, step.better, before.back()), rules);
  const auto recent = std::span(before).last(model.residuals.size());
  std::vector<double> changes_pct;
  for (size_t i = 1; i < recent.size(); ++i) {
    const double change_pct = 100 * std::abs(recent[i] / recent[i - 1] - 1);
    if (std::isfinite(change_pct)) changes_pct.push_back(change_pct);
  }
  if (changes_pct.empty()) return std::nullopt;
  return QuantileInPlace(changes_pct, rules.usual_quantile);
}

}  // namespace nightjar
