#pragma once

#include <span>
#include <vector>

#include "analysis/judge/series_step.h"

namespace nightjar {

// True if the latest of these values are zero or negative too often to be dead runs.
bool LivesAroundZero(std::span<const double> values);

// Turns a series' values into costs, of which more is worse. A cost is a logarithm, so that equal ratios become equal
// differences. For a series that lives at or around zero it is an inverse hyperbolic sine, which is a logarithm only
// far from zero.
class CostScale {
 public:
  // For values that are positive but for a few dead runs. Those count as a tiny share of `typical`.
  CostScale(Direction better, double typical) : sign_(better == Direction::kHigher ? -1 : 1), typical_(typical) {}
  // `step.post` must be at least 1.
  explicit CostScale(const SeriesStep& step);

  bool around_zero() const { return around_zero_; }
  // The same, for a series that is better the other way.
  CostScale Mirrored() const;

  double CostOf(double value) const;
  std::vector<double> CostsOf(std::span<const double> values) const;
  double ValueOf(double cost) const;
  // The rise in cost, from the value `from`, that is worse by both `pct` percent and `amount`.
  double RiseOf(double pct, double amount, double from) const;

 private:
  double sign_;
  double typical_ = 1;
  bool around_zero_ = false;
};

// The costs of one series around a step. From post on there is one for each run of post, and then one a nightly.
struct CostHistory {
  std::vector<double> costs;
  std::vector<Place> places;
  std::vector<MachineKey> machines;  // Empty, or one for each cost.
  size_t post = 0;

  std::span<const double> Before() const { return std::span(costs).first(post); }
  std::span<const double> FromPost() const { return std::span(costs).subspan(post); }
  CostHistory Mirrored() const;
  // The commonest before post.
  MachineKey UsualMachine() const;
};

// Leaves out the dead runs before post: as outliers without bound, they would make any change look familiar. At least
// one cost comes before post.
CostHistory ReadCosts(const SeriesStep& step, const CostScale& scale);

// How many nightlies say where a series has lately been.
inline constexpr size_t kRecentNights = 10;

// The median of the last kRecentNights of `earlier`, which must not be empty.
double RecentMedian(std::span<const double> earlier);

}  // namespace nightjar
