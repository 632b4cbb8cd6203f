#pragma once

#include <map>
#include <memory>

#include "analysis/assess/assessor.h"

namespace nightjar {

// What the jobs of one pass share of one branch's snapshot, which it keeps alive. One thread at a time.
class PassMemo {
 public:
  explicit PassMemo(const BranchView& branch) : assessor_(branch) {}

  Assessor& assessor() { return assessor_; }

  // With Detail::kSummary. A PR is assessed to be queued, and its job needs the same again. Throws as Assessor does.
  std::shared_ptr<const Assessment> SummaryOf(PrNumber pr);

  // As in nightly_summary.h. That reads every series, and every PR of a gap asks.
  bool IsComplete(const Nightly& nightly);

 private:
  Assessor assessor_;
  std::map<PrNumber, std::shared_ptr<const Assessment>> summaries_;
  std::map<Place, bool> complete_;
};

}  // namespace nightjar
