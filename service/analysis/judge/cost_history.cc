#include "analysis/judge/cost_history.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>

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
  around_zero_ = LivesAroundZero(step.Before());
  if (!around_zero_) {
    typical_ = *std::find_if_not(step.Before().rbegin(), step.Before().rend(), IsDead);
    return;
  }
  std::vector<double> sizes;
  for (const double value : step.Before()) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  // After nothing but zeros, any value is a whole step away.
  const bool leaves_zero = step.post < step.values.size() && step.Post() != 0;
  typical_ = !sizes.empty() ? MedianInPlace(sizes) : leaves_zero ? std::abs(step.Post()) : 1;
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
    // Of several runs of pre, a slow one is a spike or a slow morning. LevelledSeries weighs those.
    for (const Reading& run : night + 1 == step.post ? step.pre_runs : std::span<const Reading>()) {
      const bool alive = scale.around_zero() || !IsDead(run.value);
      if (alive && run.machine == reading.machine && scale.CostOf(run.value) < scale.CostOf(reading.value))
        reading = run;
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
