#pragma once

// The words by which a commit or a PR says that it undoes another, or lands it again.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/numbers.h"

namespace nightjar {

// What a text names as reverted.
struct RevertClues {
  std::vector<std::string> commits;  // Lower-case hex; may be prefixes.
  std::vector<PrNumber> pulls;

  bool Empty() const { return commits.empty() && pulls.empty(); }
};

// From "This reverts commit HASH", "Reverts #12" and "Reverts owner/repo#12" in a commit's message or a PR's body.
// If `repository` is given, as "owner/repo", the PRs of any other are left out.
RevertClues ReadRevertClues(std::string_view text, std::string_view repository = {});

// True for a title such as "Revert part of #12". What stands in quotes does not count.
bool IsPartialRevert(std::string_view title);

// TITLE, from `Revert "TITLE"`.
std::optional<std::string_view> RevertedTitle(std::string_view title);

// 12, from the branch "revert-12-topic" that a forge's Revert button makes.
std::optional<PrNumber> RevertedByBranch(std::string_view branch);

// TITLE, from `Reapply "TITLE"`, `Reland "TITLE"`, "Reland: TITLE" and the like.
std::optional<std::string_view> RelandedTitle(std::string_view title);

}  // namespace nightjar
