#include "analysis/judge/branch_gauge.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nightjar {
namespace {

// Fewer nightlies say nothing of the noise.
constexpr size_t kLeastNightsOfNoise = 4;

}  // namespace

BranchGauge::BranchGauge(const Snapshot& snapshot, const BranchComparison& comparison, SeriesId id,
                         const BaselineValue& baseline)
    : comparison_(comparison),
      series_(snapshot.catalog()[id]),
      baseline_(baseline),
      from_(*baseline.value),
      step_(NightliesBefore(snapshot, comparison, id)),
      rules_(snapshot.rules().learned) {
  if (step_.post >= kLeastNightsOfNoise) Fit();
}

void BranchGauge::Fit() {
  const LevelledSeries levelled(step_, rules_);
  rules_ = levelled.rules;
  scale_ = levelled.scale;
  costs_ = comparison_.same_machine ? levelled.history.costs : ReadCosts(step_, levelled.scale).costs;
  LearnedRules own = rules_;
  own.min_history = std::min<int>(own.min_history, std::max<size_t>(costs_.size(), 2));
  model_ = FitNoise(costs_, own);
  model_.baseline_nights = static_cast<size_t>(baseline_.EffectiveRuns());
  from_cost_ = scale_->CostOf(from_);
  // One lucky nightly must not make every PR after it look slow.
  if (comparison_.against_nightly) from_cost_ = std::max(from_cost_, RecentMedian(costs_));
}

double BranchGauge::Score(double value, double allowed) const {
  double score = std::numeric_limits<double>::infinity();
  if (baseline_.scatter > 0) {
    score = (WorseBy(series_, from_, value) - std::expm1(allowed) * std::abs(from_)) / baseline_.Error();
  }
  if (!scale_) return score;
  const double rise = Rise(value) - allowed;
  if (rise <= 0) return 0;
  // Student's t on so few nights would excuse anything, so a short history gives the plain score.
  if (IsYoung()) return std::min(score, rise / (model_.core * std::sqrt(1 + 1 / baseline_.EffectiveRuns())));
  return std::min(score, ShiftScore(model_, rise, 1, rules_));
}

double BranchGauge::NetScore(double value, BranchSuite& suite, double least_pct) const {
  const RunAsNightly run(step_, comparison_, from_, value);
  const LevelledSeries levelled(run.step(), rules_);
  const CostHistory net = suite.Level().Net(levelled);
  NoiseModel model = FitNoise(net.Before(), rules_);
  double rise = net.costs.back() - RecentMedian(net.Before());
  if (comparison_.against_nightly) {
    // A step at the merge base is not the PR's.
    rise = std::min(rise, net.costs.back() - net.Before().back());
    model.baseline_nights = std::min(model.baseline_nights, levelled.nights_on_machine);
  } else {
    if (comparison_.same_machine) rise = Rise(value);
    model.baseline_nights = model_.baseline_nights;
  }
  if (rise < scale_->RiseOf(least_pct, 0, from_)) return 0;
  const double score = ShiftScore(model, rise, 1, rules_);
  if (baseline_.scatter <= 0) return score;
  const double own_share = std::clamp(model.core / model_.core, suite.own_share(), 1.0);
  return std::min(score, rise * std::abs(from_) / (own_share * baseline_.Error()));
}

double BranchGauge::ScoreBelow(double value, double pct) const {
  const double stepped = from_ + std::abs(from_) * pct / 100;
  return Score(from_ + (stepped - value));
}

bool BranchGauge::IsFamiliar(double value) const {
  const double rise = Rise(value);
  std::vector<double> mirrored = costs_;
  for (double& cost : mirrored) cost = 2 * model_.baseline - cost;
  return std::max(FindVisits(costs_, model_, rise).count, FindVisits(mirrored, model_, rise).count) >
         rules_.familiar_visits;
}

bool BranchGauge::IsUnderEdge(double value) const {
  return WorseBy(series_, from_, value) <= std::abs(from_) * step_.min_alarm_pct / 100;
}

}  // namespace nightjar
