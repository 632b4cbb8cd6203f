#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "analysis/compare/adjacent.h"
#include "analysis/compare/isolated.h"

namespace nightjar {

// Points into its project, and is good until that changes.
struct PullVerdict {
  const PlacedPull* pull = nullptr;
  Verdict verdict = Verdict::kPending;
  bool final = false;
  std::optional<Attribution> attribution;
  std::vector<int> co_merged;
  std::vector<int> likely;  // The PRs of its windows, itself too, whose own runs show what A flags.
  std::vector<Failure> failures;
  std::shared_ptr<const Adjacent> adjacent;
  Isolated isolated;
  std::vector<std::string> warnings;
};

// Judges the PRs of a project. Method A runs once for each gap between nightlies, and is kept. Not thread-safe.
class Verdicts {
 public:
  explicit Verdicts(const Project& project) : project_(project) {}

  // To be called with what Project::Refresh returned.
  void ForgetFrom(int place);
  // PRs whose merge commit may only be missing because no fetch has succeeded since the merge.
  void SetUnfetched(std::set<int> numbers) { unfetched_ = std::move(numbers); }

  PullVerdict For(const PlacedPull& pull, Detail detail);
  // Throws NotFoundError for a PR that is unknown or does not concern the branch.
  PullVerdict For(int number, Detail detail);
  std::shared_ptr<const Adjacent> ForGap(int gap, Detail detail);

  // The PRs among `numbers` whose own run is flagged on a series that is flagged in `rows`.
  std::vector<int> LikelyAmong(const std::vector<int>& numbers, const std::vector<Row>& rows) const;

  const Project& project() const { return project_; }

 private:
  const Project& project_;
  std::map<int, std::shared_ptr<const Adjacent>> summaries_;
  // Full rows are too large to keep for every gap, and PRs are mostly asked for in order.
  std::map<int, std::shared_ptr<const Adjacent>> recent_full_;
  std::map<int, std::vector<int>> likely_;
  std::set<int> unfetched_;
};

// `numbers` without `own`.
std::vector<int> Without(const std::vector<int>& numbers, int own);

}  // namespace nightjar
