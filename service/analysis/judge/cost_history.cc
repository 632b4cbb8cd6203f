#include "analysis/judge/cost_history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "base/statistics.h"

namespace nightjar {
namespace {

constexpr double kDeadRunShare = 1e-6;
// Lets a change of exactly the least that counts count, whatever the rounding.
constexpr double kCostSlack = 1e-9;
// The first run of post, and its latest reruns. More would let one morning outweigh the nights that follow.
constexpr size_t kMostRunsOfPost = 3;

bool IsDead(double value) { return value <= 0; }

}  // namespace

bool LivesAroundZero(std::span<const double> values) {
  const auto recent = values.last(std::min(values.size(), kRecentNights));
  return 2 * std::ranges::count_if(recent, IsDead) >= std::ssize(recent) ||
         std::ranges::count_if(recent, [](double value) { return value < 0; }) > 1;
}

CostScale::CostScale(const SeriesStep& step) : CostScale(step.better, 1) {
  // Nothing takes no time, so in a series that has had real times, any number of zeros are dead runs.
  const bool has_real_times =
      !step.time_unit.empty() && std::ranges::min(step.Before()) >= 0 && !std::ranges::all_of(step.Before(), IsDead);
  around_zero_ = !has_real_times && LivesAroundZero(step.Before());
  if (!around_zero_) {
    typical_ = *std::find_if_not(step.Before().rbegin(), step.Before().rend(), IsDead);
    return;
  }
  // After a stretch of nothing but zeros, any value is a whole step away.
  const auto recent = step.Before().last(std::min(step.post, kRecentNights));
  if (std::ranges::count(recent, 0.0) == std::ssize(recent)) {
    if (step.post < step.values.size() && step.Post() != 0) typical_ = std::abs(step.Post());
    return;
  }
  std::vector<double> sizes;
  for (const double value : step.Before()) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  typical_ = MedianInPlace(sizes);
}

CostScale CostScale::Mirrored() const {
  CostScale mirrored = *this;
  mirrored.sign_ = -sign_;
  return mirrored;
}

double CostScale::CostOf(double value) const {
  constexpr double kLargest = std::numeric_limits<double>::max();
  if (around_zero_) return sign_ * std::asinh(std::clamp(value / typical_, -kLargest, kLargest));
  return sign_ * (IsDead(value) ? std::log(typical_) + std::log(kDeadRunShare) : std::log(value));
}

std::vector<double> CostScale::CostsOf(std::span<const double> values) const {
  std::vector<double> costs(values.size());
  std::ranges::transform(values, costs.begin(), [&](double value) { return CostOf(value); });
  return costs;
}

double CostScale::ValueOf(double cost) const {
  return around_zero_ ? typical_ * std::sinh(sign_ * cost) : std::exp(sign_ * cost);
}

double CostScale::RiseOf(double pct, double amount, double from) const {
  const double share = std::max(pct / 100, amount / std::max(std::abs(from), around_zero_ ? typical_ : 0));
  if (around_zero_) return std::max(std::asinh(share) - kCostSlack, kCostSlack);
  if (sign_ < 0 && share >= 1) return std::numeric_limits<double>::infinity();
  return std::max(sign_ * std::log1p(sign_ * share) - kCostSlack, kCostSlack);
}

CostHistory CostHistory::Mirrored() const {
  CostHistory mirrored = *this;
  std::ranges::transform(costs, mirrored.costs.begin(), std::negate());
  return mirrored;
}

MachineKey CostHistory::UsualMachine() const {
  if (machines.empty()) return kUnknownMachine;
  std::map<MachineKey, int> nights;
  for (const MachineKey machine : std::span(machines).first(post)) ++nights[machine];
  return std::ranges::max_element(nights, {}, [](const auto& entry) { return entry.second; })->first;
}

CostHistory ReadCosts(const SeriesStep& step, const CostScale& scale) {
  CostHistory history;
  history.costs.reserve(step.values.size() + kMostRunsOfPost);
  history.places.reserve(step.values.size() + kMostRunsOfPost);
  const auto add = [&](size_t night, const Reading& reading) {
    history.costs.push_back(scale.CostOf(reading.value));
    history.places.push_back(step.places[night]);
    if (!step.machines.empty()) history.machines.push_back(reading.machine);
  };
  for (size_t night = 0; night < step.values.size(); ++night) {
    Reading reading{step.machines.empty() ? kUnknownMachine : step.machines[night], step.values[night]};
    // The window before dates its step by pre's first run, so this one must too, or both could claim one step.
    if (night + 1 == step.post && !step.pre_runs.empty() && !IsDead(step.pre_runs.front().value)) {
      reading = step.pre_runs.front();
    }
    if (night == step.post) history.post = history.costs.size();
    if (night == step.post && !step.post_runs.empty()) {
      add(night, step.post_runs.front());
      const size_t reruns = std::min(step.post_runs.size(), kMostRunsOfPost) - 1;
      for (const Reading& rerun : step.post_runs.last(reruns)) add(night, rerun);
    } else if (night >= step.post || scale.around_zero() || !IsDead(reading.value)) {
      add(night, reading);
    }
  }
  if (step.post == step.values.size()) history.post = history.costs.size();
  return history;
}

double RecentMedian(std::span<const double> earlier) {
  std::array<double, kRecentNights> recent{};
  const size_t count = std::min(earlier.size(), kRecentNights);
  std::ranges::copy(earlier.last(count), recent.begin());
  return MedianInPlace(std::span(recent).first(count));
}

}  // namespace nightjar
