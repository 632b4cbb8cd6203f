#include "bot/publish/pass_memo.h"

#include "analysis/review/nightly_summary.h"

namespace nightjar {

std::shared_ptr<const Assessment> PassMemo::SummaryOf(PrNumber pr) {
  // A start queues every PR since `comment_since`, which may be years of them.
  constexpr size_t kMostKept = 4096;
  if (const auto kept = summaries_.find(pr); kept != summaries_.end()) return kept->second;
  auto summary = std::make_shared<const Assessment>(assessor_.Assess(pr, Detail::kSummary));
  if (summaries_.size() < kMostKept) summaries_[pr] = summary;
  return summary;
}

bool PassMemo::IsComplete(const Nightly& nightly) {
  if (const auto known = complete_.find(nightly.place); known != complete_.end()) return known->second;
  return complete_[nightly.place] = nightjar::IsComplete(assessor_.snapshot(), nightly);
}

}  // namespace nightjar
