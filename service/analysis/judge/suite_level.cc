#include "analysis/judge/suite_level.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/statistics.h"

namespace nightjar {
namespace {

// The median of this many series is steady enough, and more would only take time.
constexpr size_t kMostVoters = 64;
// Before its own nights say otherwise, a series is taken to move with the suite one for one, give or take this.
constexpr double kSensitivityDoubt = 0.5;
// Some series are noisier than others, so a suite lends the noise of one of its worse.
constexpr double kLentQuantile = 0.75;
// With one change a series, a real step in several must not count as noise, so the median is used, times this.
constexpr double kLentFromMedianChange = 2;
// Some series move more than the suite does, so it counts from this share of their least change.
constexpr double kLeastSuiteShare = 0.5;

// Series that repeat exactly would outvote the timings, so they vote only where there is little else.
std::vector<LevelledSeries> PickVoters(std::span<const SeriesStep> steps, const LearnedRules& rules) {
  std::vector<LevelledSeries> voters;
  voters.reserve(kMostVoters);
  for (const size_t index : SampleOfSuite(steps.size())) voters.emplace_back(steps[index], rules);
  std::erase_if(voters, [](const LevelledSeries& series) { return series.scale.around_zero(); });
  if (std::ranges::count_if(voters, &LevelledSeries::FollowsMachines) >= rules.machine_min_series) {
    std::erase_if(voters, [](const LevelledSeries& series) { return !series.FollowsMachines(); });
  }
  return voters;
}

// How far a series moved before post for each unit that the suite did: ridge regression of their first differences.
double Sensitivity(const LevelledSeries& series, std::span<const double> suite) {
  const CostHistory& history = series.history;
  const double core = CoreNoise(history.Before(), series.rules);
  double products = 0;
  double suite_squares = 0;
  double own_squares = 0;
  for (size_t i = 1; i < history.post; ++i) {
    const double common = suite[i] - suite[i - 1];
    // Winsorised, so that a step of the series' own does not drown what it shares with the suite.
    const double reach = series.rules.split_threshold * (core + std::abs(common));
    const double own = std::clamp(history.costs[i] - history.costs[i - 1], -reach, reach);
    products += common * own;
    suite_squares += common * common;
    own_squares += own * own;
  }
  if (products < series.rules.machine_correlation * std::sqrt(suite_squares * own_squares)) return 0;
  const double ridge = 2 * std::pow(core / kSensitivityDoubt, 2);
  return (products + ridge) / (suite_squares + ridge);
}

}  // namespace

std::vector<size_t> SampleOfSuite(size_t count) {
  std::vector<size_t> picks(std::min(count, kMostVoters));
  // The golden ratio spreads the picks evenly, and falls in with no pattern of metrics.
  double position = 0;
  for (size_t i = 0; i < picks.size(); ++i) {
    position = std::fmod(position + std::numbers::phi, 1);
    picks[i] = picks.size() == count ? i : static_cast<size_t>(position * static_cast<double>(count));
  }
  return picks;
}

std::optional<double> NoiseBesideStep(const CostHistory& history, const LearnedRules& rules) {
  if (history.costs.size() < 3) return std::nullopt;
  // Joins the two sides at the step.
  std::vector<double> joined(history.Before().begin(), history.Before().end());
  const double step = history.FromPost().front() - joined.back();
  for (const double cost : history.FromPost().subspan(1)) joined.push_back(cost - step);
  return CoreNoise(joined, rules);
}

SuiteLevel::SuiteLevel(std::span<const SeriesStep> steps, const LearnedRules& rules) : rules_(rules) {
  const std::vector<LevelledSeries> voters = PickVoters(steps, rules);
  if (std::ssize(voters) < rules.machine_min_series) return;
  FindLevels(voters, steps.front().places[steps.front().post]);
  if (!Known()) return;
  lowest_ = std::ranges::min(levels_.Before());
  highest_ = std::ranges::max(levels_.Before());
  const auto is_young = [&](const SeriesStep& step) {
    return std::ranges::count_if(step.Before(), [](double value) { return value > 0; }) < rules.min_history;
  };
  if (std::ranges::any_of(steps, is_young)) FindNoiseToLend(voters);

  const double least = CostScale(Direction::kLower, 1).RiseOf(kLeastSuiteShare * rules.min_change_pct, 0, 1);
  if (LargestMove() < least) return;
  const double lent = NoiseBesideStep(levels_, rules).value_or(lent_net_.value_or(0));
  rises_ = FittedSeries(levels_, rules, lent, levels_.post).Looks(least);
  falls_ = FittedSeries(levels_.Mirrored(), rules, lent, levels_.post).Looks(least);
}

void SuiteLevel::FindLevels(std::span<const LevelledSeries> voters, Place post) {
  std::map<Place, std::vector<double>> votes;
  for (const LevelledSeries& voter : voters) {
    const CostHistory& history = voter.history;
    const double usual = RecentMedian(history.Before());
    auto entry = votes.begin();
    for (size_t i = 0; i < history.costs.size(); ++i) {
      // A rerun says nothing of the machine of the night's first run.
      if (i > 0 && history.places[i] == history.places[i - 1]) continue;
      entry = votes.try_emplace(entry, history.places[i]);
      entry++->second.push_back(history.costs[i] - usual);
    }
  }
  for (auto& [place, excesses] : votes) {
    if (std::ssize(excesses) < rules_.machine_min_series) continue;
    levels_.costs.push_back(MedianInPlace(excesses));
    levels_.places.push_back(place);
    levels_.post += place < post ? 1 : 0;
  }
  if (levels_.post == 0) levels_ = {};
}

void SuiteLevel::FindNoiseToLend(std::span<const LevelledSeries> voters) {
  for (const bool net : {true, false}) {
    std::vector<double> noises;
    std::vector<double> changes;
    for (const LevelledSeries& voter : voters) {
      const CostHistory history = net ? Net(voter) : Gross(voter);
      if (const auto noise = NoiseBesideStep(history, rules_)) noises.push_back(*noise);
      changes.push_back(std::abs(history.FromPost().front() - history.Before().back() - (net ? 0 : RiseAtPost())));
    }
    (net ? lent_net_ : lent_gross_) = std::ssize(noises) >= rules_.machine_min_series
                                          ? QuantileInPlace(noises, kLentQuantile)
                                          : kLentFromMedianChange * MedianInPlace(changes);
  }
}

double SuiteLevel::LargestMove() const {
  if (!Known()) return 0;
  const double recent = RecentMedian(levels_.Before());
  const auto [low, high] = std::ranges::minmax(levels_.FromPost());
  return std::max(high - recent, recent - low);
}

double SuiteLevel::RiseAtPost() const { return Known() ? levels_.FromPost().front() - levels_.Before().back() : 0; }

int SuiteLevel::ReturnsFrom(double rise, bool mirrored) const {
  const double sign = mirrored ? -1 : 1;
  const auto before = levels_.Before();
  const double halfway = sign * RecentMedian(before) + rise / 2;
  int returns = 0;
  for (size_t i = 1; i < before.size(); ++i) {
    returns += sign * before[i - 1] > halfway && sign * before[i] <= halfway ? 1 : 0;
  }
  return returns;
}

Look SuiteLevel::LookThrough(Place place, bool mirrored) const {
  const std::vector<Look>& looks = mirrored ? falls_ : rises_;
  const auto next = std::ranges::upper_bound(looks, place, {}, &Look::through);
  return next == looks.begin() ? Look() : *(next - 1);
}

// Zero where too few series ran to tell.
std::vector<double> SuiteLevel::During(const CostHistory& history) const {
  std::vector<double> levels(history.costs.size());
  size_t known = 0;
  for (size_t i = 0; i < levels.size(); ++i) {
    while (known < levels_.places.size() && levels_.places[known] < history.places[i]) ++known;
    if (known < levels_.places.size() && levels_.places[known] == history.places[i]) levels[i] = levels_.costs[known];
  }
  return levels;
}

CostHistory SuiteLevel::Gross(const LevelledSeries& series) const {
  CostHistory gross = series.history;
  if (!Known() || series.on_new_machine.empty() || !series.FollowsMachines()) return gross;
  const std::vector<double> suite = During(gross);
  const double recent = RecentMedian(levels_.Before());
  for (size_t i = 0; i < gross.costs.size(); ++i) {
    if (series.IsOnNewMachine(i)) gross.costs[i] -= suite[i] - recent;
  }
  return gross;
}

CostHistory SuiteLevel::Net(const LevelledSeries& series) const {
  CostHistory net = Gross(series);
  if (!Known() || !series.FollowsMachines()) return net;
  const std::vector<double> suite = During(net);
  const double sensitivity = Sensitivity(series, suite);
  const double recent = RecentMedian(levels_.Before());
  for (size_t i = 0; i < net.costs.size(); ++i) {
    const double level = series.IsOnNewMachine(i) ? recent : suite[i];
    // A suite that is faster than ever has improved, and a series that it leaves behind has not regressed. One that is
    // slower than ever is taken to slow all its series alike.
    net.costs[i] -= sensitivity * std::clamp(level, lowest_, highest_) + std::max(level - highest_, 0.0);
  }
  return net;
}

}  // namespace nightjar
