#include "analysis/judge/branch_judge.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/judge/bands.h"
#include "analysis/judge/levelled_series.h"
#include "analysis/judge/usual_noise.h"
#include "base/statistics.h"

namespace nightjar {
namespace {

// In standard errors, for a series that the nightlies have picked out.
constexpr double kEchoScore = 2.5;
// Fewer nightlies say nothing of the noise.
constexpr size_t kLeastNightsOfNoise = 4;
// The median of many runs is as certain as the mean of this share of them.
constexpr double kMedianEfficiency = 0.64;

double EffectiveRuns(const BaselineValue& baseline) { return std::max(1.0, kMedianEfficiency * baseline.runs); }

// How much worse `value` is than `from`, in the series' own unit.
double WorseBy(const SeriesInfo& series, double from, double value) {
  return series.direction == Direction::kHigher ? from - value : value - from;
}

// The standard error of one run's distance from the pool's median.
double PoolError(const BaselineValue& baseline) {
  return baseline.scatter * std::sqrt(1 + 1 / EffectiveRuns(baseline));
}

double LeastChangePct(const SeriesInfo& series, const LearnedRules& rules) {
  return series.min_change_is_edge ? series.band->clean : series.min_change_pct.value_or(rules.min_change_pct);
}

}  // namespace

// Measures a change of one series against its noise, in standard errors.
class BranchJudge::Gauge {
 public:
  Gauge(const BranchJudge& judge, SeriesId id, const BaselineValue& baseline)
      : series_(judge.snapshot_.catalog()[id]),
        baseline_(baseline),
        from_(*baseline.value),
        step_(StepWithin(judge.snapshot_, id, judge.comparison_.noise_before, {.back = judge.rules_.history})),
        rules_(judge.rules_) {
    // What follows may be the PR's own doing.
    step_.values = step_.Before();
    step_.places = step_.places.first(step_.post);
    if (!step_.machines.empty()) step_.machines = step_.machines.first(step_.post);
    step_.pre_runs = step_.post_runs = {};
    if (step_.post >= kLeastNightsOfNoise) Fit(judge.comparison_);
  }

  const SeriesStep& step() const { return step_; }
  bool IsYoung() const { return std::cmp_less(costs_.size(), rules_.min_history); }

  // The lesser of the two scores. `allowed` is a cost that is taken off first. Infinite if no noise is known.
  double Score(double value, double allowed = 0) const {
    double score = std::numeric_limits<double>::infinity();
    if (baseline_.scatter > 0) {
      score = (WorseBy(series_, from_, value) - std::expm1(allowed) * std::abs(from_)) / PoolError(baseline_);
    }
    if (!scale_) return score;
    const double rise = Rise(value) - allowed;
    if (rise <= 0) return 0;
    // Student's t on so few nights would excuse anything, so a short history gives the plain score.
    if (IsYoung()) return std::min(score, rise / (model_.core * std::sqrt(1 + 1 / EffectiveRuns(baseline_))));
    return std::min(score, ShiftScore(model_, rise, 1, rules_));
  }

  // How far `value` falls short of a step of `pct` percent from the baseline, in standard errors.
  double ScoreBelow(double value, double pct) const {
    const double stepped = from_ + std::abs(from_) * pct / 100;
    return Score(from_ + (stepped - value));
  }

  // True if the nightlies keep visiting a level that far away, on either side of their present one.
  bool IsFamiliar(double value) const {
    const double rise = Rise(value);
    std::vector<double> mirrored = costs_;
    for (double& cost : mirrored) cost = 2 * model_.baseline - cost;
    return std::max(FindVisits(costs_, model_, rise).count, FindVisits(mirrored, model_, rise).count) >
           rules_.familiar_visits;
  }

  bool IsUnderEdge(double value) const {
    return WorseBy(series_, from_, value) <= std::abs(from_) * step_.min_alarm_pct / 100;
  }

 private:
  void Fit(const BranchComparison& comparison) {
    const LevelledSeries levelled(step_, rules_);
    rules_ = levelled.rules;
    scale_ = levelled.scale;
    // Unless one machine measured both sides, the difference between machines is part of the noise.
    costs_ = comparison.same_machine ? levelled.history.costs : ReadCosts(step_, levelled.scale).costs;
    LearnedRules own = rules_;
    own.min_history = std::min<int>(own.min_history, std::max<size_t>(costs_.size(), 2));
    model_ = FitNoise(costs_, own);
    model_.baseline_nights = static_cast<size_t>(EffectiveRuns(baseline_));
    from_cost_ = scale_->CostOf(from_);
    // One lucky nightly must not make every PR after it look slow.
    if (comparison.against_nightly) from_cost_ = std::max(from_cost_, RecentMedian(costs_));
  }

  double Rise(double value) const { return scale_->CostOf(value) - from_cost_; }

  const SeriesInfo& series_;
  const BaselineValue baseline_;
  const double from_;
  SeriesStep step_;
  LearnedRules rules_;
  std::optional<CostScale> scale_;  // Empty with too few nightlies, and then so is the rest.
  std::vector<double> costs_;
  NoiseModel model_;
  double from_cost_ = 0;
};

BranchJudge::BranchJudge(const Snapshot& snapshot, BranchComparison comparison)
    : snapshot_(snapshot),
      rules_(snapshot.rules().learned),
      comparison_(std::move(comparison)),
      thresholds_(comparison_.run->values.size(), rules_) {}

bool BranchJudge::IsPlainlyClean(SeriesId id, const BaselineValue& baseline, double value) const {
  const SeriesInfo& series = snapshot_.catalog()[id];
  if (!nightjar::IsPlainlyClean(series, *baseline.value, value)) return false;
  const double worse = WorseBy(series, *baseline.value, value);
  return worse < std::abs(*baseline.value) * LeastChangePct(series, rules_) / 100 ||
         worse <= thresholds_.StandsOut() * PoolError(baseline);
}

std::pair<double, size_t> BranchJudge::CautiousValue(const Row& row) {
  if (!readings_) {
    readings_.emplace();
    if (comparison_.run->runs.size() > 1) {
      for (ReducedSeries& one : Reduce(comparison_.run->runs, snapshot_.catalog())) {
        if (!one.readings.empty()) readings_->emplace(one.series, std::move(one.readings));
      }
    }
  }
  const auto found = readings_->find(row.series);
  if (found == readings_->end()) return {*row.post, 1};
  std::vector<Reading> best_first = found->second;
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  std::ranges::sort(best_first, {}, [&](const Reading& one) { return WorseBy(series, 0, one.value); });
  return {best_first[(best_first.size() - 1) / 2].value, best_first.size()};
}

double BranchJudge::MachineRise(const SeriesInfo& series) {
  if (comparison_.same_machine) return 0;
  const auto [kept, is_new] = machine_rises_.try_emplace({series.testbed, series.kind}, 0);
  if (!is_new) return kept->second;
  std::vector<double> rises;
  for (const Sample& own : comparison_.run->values) {
    const SeriesInfo& other = snapshot_.catalog()[own.series];
    if (!IsLearned(other) || other.testbed != series.testbed || other.kind != series.kind) continue;
    const double from = comparison_.baseline_of(own.series).value.value_or(0);
    if (from > 0 && own.value > 0) rises.push_back(WorseBy(other, std::log(from), std::log(own.value)));
  }
  if (std::ssize(rises) < rules_.machine_min_series) return 0;
  const double rise = MedianInPlace(rises);
  if (rise > 0 && rise <= std::log(rules_.machine_max_factor)) kept->second = rise;
  return kept->second;
}

bool BranchJudge::IsOneTick(const Gauge& gauge, const Row& row) {
  const SeriesStep& step = gauge.step();
  if (step.time_unit.empty()) return false;
  // The last nightly before, seen as a step of its own.
  SeriesStep last = step;
  --last.post;
  if (!ticks_) {
    std::vector<SeriesStep> steps;
    for (const auto& suite : StepsEndingAt(snapshot_, step.places.back(), {.back = static_cast<int>(kRecentNights)})) {
      steps.insert(steps.end(), suite.begin(), suite.end());
    }
    ticks_.emplace(steps);
  }
  return std::abs(*row.delta_abs) < kLeastTicks * ticks_->Of(last);
}

void BranchJudge::WeighRise(SuiteRecord& record, const Gauge& gauge, Row& row) {
  const auto [value, runs] = CautiousValue(row);
  const SeriesInfo& series = snapshot_.catalog()[row.series];
  const bool counts = WorseBy(series, *row.pre, value) >= std::abs(*row.pre) * LeastChangePct(series, rules_) / 100;
  row.status = Status::kClean;
  if (!counts || gauge.Score(value) <= thresholds_.StandsOut()) {
    if (IsFlagged(row.band)) row.notes.Add(Note::kWithinNoise);
    return;
  }
  const bool familiar = runs == 1 && gauge.IsFamiliar(value);
  if (familiar || IsOneTick(gauge, row)) {
    row.notes.Add(familiar ? Note::kFamiliar : Note::kTimerTick);
    // As for a nightly, that is too weak an excuse to pass what the bands call a regression.
    if (row.band != Status::kRegression) return;
    row.status = Status::kWatch;
    row.confirmation = Confirmation::kUnconfirmed;
    return;
  }
  row.status = Status::kWatch;
  row.confirmation = runs > 1 ? Confirmation::kConfirmed : Confirmation::kUnconfirmed;
  if (gauge.IsUnderEdge(value)) {
    row.confirmation.reset();
    return;
  }
  const double score = gauge.Score(value, runs > 1 ? 0 : MachineRise(series));
  if (score <= thresholds_.StandsOut()) row.notes.Add(Note::kMachineSlow);
  if (score <= thresholds_.SignificantAfter(runs)) return;
  if (runs > 1 || record.FirstLookBar(comparison_.noise_before).IsClearedBy(score)) row.status = Status::kRegression;
}

void BranchJudge::Weigh(SuiteRecord& record, const BaselineValue& baseline, Row& row) {
  if (row.notes.Has(Note::kBelowMinChange)) return;
  if (!row.improved && IsPlainlyClean(row.series, baseline, *row.post)) return;
  const Gauge gauge(*this, row.series, baseline);
  if (row.improved) {
    // A gain is measured as the loss of the same size.
    const double mirrored = *row.pre > 0 && *row.post > 0 ? *row.pre * *row.pre / *row.post : 2 * *row.pre - *row.post;
    row.improved = gauge.Score(mirrored) > thresholds_.StandsOut();
    if (!row.improved) row.notes.Add(Note::kWithinNoise);
  } else if (!gauge.IsYoung()) {
    if (!IsBelowMinChange(row, snapshot_.catalog()[row.series])) WeighRise(record, gauge, row);
  } else if (IsFlagged(row.status)) {
    // The bands decide. What little is known of the noise can only take a row down by one step.
    row.notes.Add(Note::kShortHistory);
    if (gauge.Score(*row.post) <= thresholds_.StandsOut()) {
      row.status = row.status == Status::kRegression ? Status::kWatch : Status::kClean;
      row.notes.Add(Note::kWithinNoise);
      if (row.status == Status::kWatch) row.confirmation = Confirmation::kUnconfirmed;
    }
  }
  if (IsFlagged(row.status)) row.usual_pct = UsualNoisePct(gauge.step().Before(), rules_.min_history, rules_);
}

Status BranchJudge::Echo(const Row& nightly_row, const BaselineValue& baseline, const Row& own_row) {
  const Gauge gauge(*this, own_row.series, baseline);
  if (gauge.IsYoung() || !nightly_row.delta_pct || !own_row.delta_pct) return own_row.status;
  const SeriesInfo& series = snapshot_.catalog()[own_row.series];
  const bool has_level = nightly_row.level && *nightly_row.baseline != 0;
  const double step_pct = has_level ? *DeltaPct(*nightly_row.baseline, *nightly_row.level) : *nightly_row.delta_pct;
  const double worse_pct = *Worsening(own_row, series);
  const bool half_way = 2 * worse_pct >= std::abs(step_pct);
  const double score = gauge.Score(*own_row.post);
  const bool stands_out = worse_pct >= LeastChangePct(series, rules_) && score > thresholds_.StandsOut();
  if (stands_out || (half_way && score > kEchoScore)) {
    return std::min(nightly_row.status, std::max(own_row.band, Status::kWatch));
  }
  return !half_way && gauge.ScoreBelow(*own_row.post, step_pct) > kEchoScore ? Status::kClean : Status::kNoData;
}

}  // namespace nightjar
