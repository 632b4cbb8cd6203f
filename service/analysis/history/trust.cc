#include "analysis/history/trust.h"

#include <algorithm>
#include <array>

namespace nightjar {

std::string_view Name(RunStanding standing) {
  static constexpr std::array kNames = {"counts",  "other-unit", "not-pooled", "superseded",
                                        "undated", "unknown-pr", "not-head",   "late"};
  return kNames.at(static_cast<size_t>(standing));
}

RunStanding StandingIn(const PullRequest* pull, const Run& run) {
  if (pull == nullptr) return RunStanding::kUnknownPr;
  if (pull->FindHead(run.commit) == nullptr) return RunStanding::kNotHead;
  const std::optional<Time> ended = pull->EndedAt();
  return ended && run.received_at > *ended + kUploadGraceSeconds ? RunStanding::kLate : RunStanding::kCounts;
}

std::optional<Time> TimeOfPrRun(const Run& run) {
  if (!run.time && run.received_at == 0) return std::nullopt;
  const Time time = run.time.value_or(run.received_at);
  return run.untrusted ? std::clamp(time, run.received_at - kUploadGraceSeconds, run.received_at) : time;
}

}  // namespace nightjar
