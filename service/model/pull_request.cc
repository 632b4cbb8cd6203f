#include "model/pull_request.h"

#include <algorithm>
#include <limits>

#include "base/text.h"
#include "model/results.h"

namespace nightjar {

const std::string* PullRequest::FindHead(std::string_view commit) const {
  if (SameCommit(commit, head_commit)) return &head_commit;
  const auto former = std::ranges::lower_bound(former_heads, commit);
  return former != former_heads.end() && SameCommit(commit, *former) ? &*former : nullptr;
}

std::optional<PrNumber> LeadingPullNumber(std::string_view text) {
  const auto number = ParseInteger(text.substr(0, text.find_first_not_of("0123456789")));
  if (!number || *number < 1 || *number > std::numeric_limits<int>::max()) return std::nullopt;
  return PrNumber(static_cast<int>(*number));
}

}  // namespace nightjar
