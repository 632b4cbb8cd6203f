#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/regress/rerun.h"
#include "bot/publish/plan.h"

// The runs that are asked of a repository's workflow: what each is recorded as, and the budget that they share.
// All are posts of the kind kProbe. No I/O.
namespace nightjar {

// Its `serial` counts the runs that the commit already had, so that each repeat is asked for once.
PostKey ProbeKey(const Snapshot& snapshot, const NextProbe& probe);

// One end of a rerun. It names the branch, and its `serial` stands for the window, so that both ends have the same.
PostKey RerunKey(const Snapshot& snapshot, const WindowRerun& rerun, Place end);

// A run of an open PR's head. Its `serial` is the id of the command that asked for it.
WantedProbe WantHeadRun(const BisectConfig& bisect, const PullRequest& pull, int64_t command,
                        const std::vector<std::string>& scenarios);
// True if someone has had the PR's present head measured.
bool WasRunAskedFor(const Posts& posts, const PullRequest& pull);

// `scenarios` are worst first.
WantedProbe WantRun(const BisectConfig& bisect, const Snapshot& snapshot, const PostKey& key,
                    const std::vector<std::string>& scenarios);

// The runs of the last 24 hours. A rerun counts as two from its first, so that nothing can take the second's place.
struct RunsSpent {
  int count = 0;
  std::optional<Instant> falls_at;  // When the oldest stops counting.
};

RunsSpent CountRunsSpent(const Posts& posts, Instant now);

// Adds the probe, unless it has been sent. If the day's runs are spent, has the plan wait for one.
void PlanProbe(const Snapshot& snapshot, const std::optional<NextProbe>& probe, const Posts& posts,
               const BisectConfig& bisect, Instant now, Plan& plan);

inline constexpr int kRunsOfRerun = 2;

}  // namespace nightjar
