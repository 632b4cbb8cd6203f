#pragma once

#include <memory>
#include <span>

#include "analysis/judge/row.h"
#include "analysis/judge/suite_record.h"

namespace nightjar {

// Decides the status of compared rows. It is a pure function of the snapshot, so any thread may use it. Each row comes
// with the status that its band gives it.
class Judge {
 public:
  virtual ~Judge() = default;

  // A judge may also read any earlier nightly: a change invalidates all that follows it.
  virtual Reach reach() const = 0;

  // `rows` are the banded rows of one window.
  virtual void Weigh(SuiteRecord& record, std::span<Row* const> rows) const = 0;

  // `rows` are the banded rows of method B, whose sides are medians at the two ends of a range.
  virtual void WeighEnds(const Snapshot& snapshot, std::span<Row* const> rows) const = 0;
};

// The learned judge if the rules name it for any series. It leaves the others to their bands.
std::shared_ptr<const Judge> MakeJudge(const Rules& rules);

}  // namespace nightjar
