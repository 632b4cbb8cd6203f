#pragma once

#include <string>
#include <vector>

#include "analysis/regress/failure_episodes.h"
#include "report/present/report_context.h"

// Texts that change when a conclusion does, and not with its wording or the figures around it. A post is edited only
// then. They are stored as hashes, so they name commits and series, whose places and ids may differ after a restart.
namespace nightjar {

// Counts the changes to how a PR's conclusion is described. To its posts, one is like a change of templates.
inline constexpr int kConclusionFormat = 2;

// Of a PR: its verdict, alarm and next step, the flagged rows, the failures, and how its regressions stand.
struct PullConclusion {
  std::string firm;    // The alarm, and what the nightlies and people say.
  std::string pooled;  // The rest, which other PRs' runs can change.
};

// `assessment` may be a summary.
PullConclusion DescribeConclusion(const ReportContext& context, const Assessment& assessment);

std::string DescribeConclusion(const Snapshot& snapshot, const Regression& regression);
std::string DescribeConclusion(const Snapshot& snapshot, const FailureEpisode& episode);
std::string DescribeConclusion(const Snapshot& snapshot, const std::optional<NextProbe>& probe);

}  // namespace nightjar
