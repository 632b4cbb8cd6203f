#include "analysis/judge/looks.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/statistics.h"

namespace nightjar {
namespace {

// The weights of Strength, in standard errors. docs/noise.md says how they were chosen.
// Real noise has heavy tails, so past this score a larger one says little more.
constexpr double kMostTellingScore = 8;
constexpr double kPerLogOfRuns = 8;
constexpr double kPerScatter = 22;
constexpr double kPerLogOfSize = 0.5;

// A night is at a level if it lies within this many standard deviations of it, and this share of the rise.
constexpr double kAtLevelDeviations = 1.5;
constexpr double kAtLevelShare = 1.0 / 3;
// A night at the new level outweighs one at the old by this much, so that a dip after the step does not move it later.
constexpr double kNewLevelWeight = 1.3;
// The offset of a rarer machine is less certain, so its nights count for less in dating a step.
constexpr double kOtherMachineWeight = 0.5;
constexpr double kSureOdds = 10;
// A past spike this high, as a share of the rise, is a precedent.
constexpr double kLikeSpikeShare = 0.75;
// A better level that held for fewer nights was probably luck.
constexpr size_t kLeastNightsToMiss = 3;
// A familiar level is the new normal once all but this many of the nights that are looked at have been there.
constexpr int kMostNightsAway = 1;

}  // namespace

double Strength(const Look& look, size_t runs) {
  return std::min(look.score, kMostTellingScore) + kPerLogOfRuns * std::log(static_cast<double>(runs)) -
         kPerScatter * look.scatter + kPerLogOfSize * std::log(look.size);
}

Visits FindVisits(std::span<const double> costs, const NoiseModel& model, double shift) {
  const double tolerance = std::min(kAtLevelDeviations * model.core, shift * kAtLevelShare);
  Visits visits;
  size_t stay = 0;
  for (const double cost : costs) {
    const double rise = cost - model.baseline;
    if (std::abs(rise - shift) < tolerance) {
      visits.count += stay == 0 ? 1 : 0;
      visits.longest = std::max(visits.longest, ++stay);
    } else if (rise < shift * kAtLevelShare) {
      stay = 0;
    }
  }
  return visits;
}

FittedSeries::FittedSeries(CostHistory history, const LearnedRules& rules, double lent, size_t most_baseline_nights)
    : history_(std::move(history)),
      rules_(rules),
      model_(FitNoise(history_.Before(), rules, lent)),
      recent_(RecentMedian(history_.Before())),
      usual_machine_(history_.UsualMachine()) {
  model_.baseline_nights = std::min(model_.baseline_nights, most_baseline_nights);
  // After a step at pre there is no telling it from an outlier, but a further rise is news either way.
  const double pre = history_.Before().back();
  const double step = rules.split_threshold * model_.core;
  // Across two machines, that rise also holds the errors of their offsets.
  const double further = ChangesMachine() ? 2 * std::max(step, rules.min_change_pct / 100) : 0;
  if (pre - model_.baseline > step && history_.FromPost().front() > pre + further) {
    model_.baseline = pre;
    model_.baseline_nights = 1;
    ExcludeClimbFromNoise();
  }
}

bool FittedSeries::ChangesMachine() const {
  return !history_.machines.empty() && history_.machines[history_.post - 1] != history_.machines[history_.post];
}

// The nights that climb straight to pre are each a level of their own, and no noise around another.
void FittedSeries::ExcludeClimbFromNoise() {
  const auto costs = history_.Before().last(model_.residuals.size());
  const double least_step = rules_.split_threshold * model_.core;
  for (size_t night = costs.size() - 1; night > 0 && costs[night] - costs[night - 1] > least_step; --night) {
    model_.residuals[night] = 0;
  }
}

std::vector<Look> FittedSeries::Looks(double least) const {
  std::vector<double> after(history_.FromPost().begin(), history_.FromPost().end());
  // If post stands out by itself, a further step is a later window's, and must not draw this one's to it.
  if (after.front() - model_.baseline > std::max(least, rules_.split_threshold * model_.core)) {
    const double highest = after.front() + 2 * rules_.outlier_cap * model_.core;
    for (double& cost : after) cost = std::min(cost, highest);
  }
  std::vector<Look> looks;
  looks.reserve(after.size());
  for (size_t runs = 1; runs <= after.size(); ++runs) {
    looks.push_back(LookAt(std::span(after).first(runs), least));
    looks.back().through = history_.places[history_.post + runs - 1];
  }
  return looks;
}

// A winsorised mean. Of two runs, one wild one must not carry the other.
double FittedSeries::LevelOf(std::span<const double> after) const {
  const double median = Median({after.begin(), after.end()});
  if (after.size() == 2) return std::min(median, std::ranges::min(after) + model_.core);
  const double reach = rules_.outlier_cap * model_.core;
  double level = median;
  for (const double cost : after) {
    level += std::clamp(cost - median, -reach, reach) / static_cast<double>(after.size());
  }
  return level;
}

// By how much post divides the old level from the new one better than any nearby night does, in costs: the CUSUM
// estimate of a change point. Not positive if another night does it as well.
double FittedSeries::LeadOfPost(std::span<const double> after, double shift) const {
  const double half = shift / 2;
  const auto vote = [&](size_t index, double cost) {
    const double lean = std::clamp(cost - model_.baseline - half, -half, half);
    const bool on_usual_machine = history_.machines.empty() || history_.machines[index] == usual_machine_;
    return lean * (lean > 0 ? kNewLevelWeight : 1) * (on_usual_machine ? 1 : kOtherMachineWeight);
  };
  double lead = std::numeric_limits<double>::infinity();
  double sum = 0;
  for (size_t run = 0; run < after.size(); ++run) {
    sum += vote(history_.post + run, after[run]);
    lead = std::min(lead, sum);
  }
  sum = 0;
  for (size_t back = 1; back <= std::min(model_.baseline_nights, kRecentNights); ++back) {
    sum -= vote(history_.post - back, history_.costs[history_.post - back]);
    lead = std::min(lead, sum);
  }
  return lead;
}

// A night that the series never came back from was a step, though too short to be fitted as a level.
int FittedSeries::CountSpikes(double height) const {
  const auto costs = history_.Before().last(model_.residuals.size());
  int spikes = 0;
  double lowest_since = costs.back();
  for (size_t night = costs.size(); night-- > 0;) {
    spikes += model_.residuals[night] > height && lowest_since < costs[night] - height / 2 ? 1 : 0;
    lowest_since = std::min(lowest_since, costs[night]);
  }
  return spikes;
}

Look FittedSeries::LookAt(std::span<const double> after, double least) const {
  const double level = LevelOf(after);
  const double shift = level - model_.baseline;
  const double cautious = std::min(level, Median({after.begin(), after.end()}));
  const double over_recent = cautious - std::max(recent_, model_.baseline);
  const bool only_regained = over_recent < least && recent_ - model_.baseline >= least && model_.baseline_nights > 1;
  Look look{.rise = only_regained ? cautious - model_.baseline : over_recent,
            .lowest = std::ranges::min(after) - model_.baseline,
            .latest = after.back() - model_.baseline};
  if (look.rise < least) return look;

  double squares = 0;
  for (const double cost : after) squares += std::pow(std::clamp((cost - level) / shift, -1.0, 1.0), 2);
  look.scatter = std::sqrt(squares / static_cast<double>(after.size()));
  look.size = look.rise / least;
  look.evidence = ShiftScore(model_, level - cautious + look.rise, after.size(), rules_, look.scatter * shift);
  const double lead = LeadOfPost(after, shift);
  if (lead <= 0) return look;
  // The first is the logarithm of the odds for post against the next best night, if the noise is normal.
  look.night_in_doubt = lead * shift / (model_.core * model_.core) < std::log(kSureOdds) || ChangesMachine();
  look.score = look.evidence;

  const double lasting = cautious - look.rise + least;
  const auto risen = std::ranges::count_if(after, [&](double cost) { return cost >= lasting; });
  look.has_lasted = 2 * risen > rules_.follow_up + 1;

  const auto away = std::ranges::count_if(after, [&](double cost) { return cost < level - shift / 2; });
  look.has_stayed = std::ssize(after) > rules_.follow_up && away <= kMostNightsAway;
  const Visits visits = FindVisits(history_.Before(), model_, shift);
  const bool keeps_visiting = visits.count > rules_.familiar_visits && after.size() <= visits.longest + 1;
  const bool keeps_spiking = after.size() == 1 && CountSpikes(shift * kLikeSpikeShare) >= rules_.familiar_visits;
  look.regained = only_regained;
  look.familiar = (only_regained && model_.baseline_nights < kLeastNightsToMiss) || keeps_spiking ||
                  (keeps_visiting && !look.has_stayed);
  // A rise that is within one standard error of the least that counts may well end up under it.
  const double doubt = (model_.core - rules_.noise_floor_pct / 100) / std::sqrt(static_cast<double>(after.size()));
  const bool is_last = std::ssize(after) > rules_.follow_up;
  look.may_alarm = !look.familiar && !look.regained && (look.has_lasted || is_last || look.rise - doubt >= least);
  return look;
}

}  // namespace nightjar
