#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "model/numbers.h"

namespace nightjar {

// A pull request, open, closed or merged. Text that is unknown is empty.
struct PullRequest {
  PrNumber number;
  std::string title;
  std::optional<Time> merged_at;  // Empty unless it is merged.
  std::string merge_commit;       // Lower-case hex; may be a prefix.
  std::string base;               // The branch that it was aimed at.
  std::string head_branch;
  std::string head_commit;
  std::optional<int> commit_count;  // As the forge counts them.
  std::vector<PrNumber> reverts;    // The PRs that its body says it reverts.
  // The other commits that the forge has shown as its head, sorted.
  std::vector<std::string> former_heads;
  std::optional<Time> closed_at;  // Only while it is closed without a merge.

  bool Merged() const { return merged_at.has_value(); }
  bool IsOpen() const { return !merged_at && !closed_at; }
  // When it was merged or closed.
  std::optional<Time> EndedAt() const { return merged_at ? merged_at : closed_at; }
  // The present or former head that `commit` stands for. Null if there is none.
  const std::string* FindHead(std::string_view commit) const;
  friend bool operator==(const PullRequest&, const PullRequest&) = default;
};

// The number that the digits at the start of `text` spell, if a PR can have it.
std::optional<PrNumber> LeadingPullNumber(std::string_view text);

}  // namespace nightjar
