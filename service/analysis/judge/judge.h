#pragma once

#include <memory>
#include <span>

#include "analysis/history/timeline.h"
#include "analysis/judge/row.h"

namespace nightjar {

// All the nightlies at hand of one series, oldest first, and the step to judge: from `post - 1` to `post`.
struct SeriesStep {
  std::span<const double> values;
  std::span<const Place> places;  // One for each value, ascending. Series that share a nightly share its place.
  size_t post = 0;                // At least 1.
  Direction better = Direction::kLower;
};

// How many points of a series a judge reads around a step. A new or changed point invalidates the comparisons that can
// reach it, and no others.
struct Reach {
  int back = 1;   // Before post, so pre counts.
  int ahead = 0;  // After post.
};

// The step of a series that ends at `post`, with only the points within `reach`.
SeriesStep StepWithin(const Column& column, Place post, Direction better, Reach reach);

// Decides the status of compared rows. It is a pure function of the points within its reach, so any thread may use it.
class Judge {
 public:
  virtual ~Judge() = default;

  virtual Reach reach() const = 0;

  // `rows` are the banded rows of one window, and each comes with its band as its status.
  virtual void Weigh(const Timeline& timeline, const Catalog& catalog, std::span<Row* const> rows) const = 0;
};

// The one that the rules name.
std::shared_ptr<const Judge> MakeJudge(const Rules& rules);

}  // namespace nightjar
