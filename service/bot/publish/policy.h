#pragma once

#include <optional>
#include <string>

#include "analysis/assess/verdicts.h"

// When a verdict is worth someone's attention. No I/O.
namespace nightjar {

// From when a nightly may be reported: at once if no shard is due, else after `settle_seconds` of quiet.
Time SettlesAt(const Project& project, const Nightly& nightly, Time settle_seconds, Time now);

// The same for all the nightlies that a verdict rests on. A failure counter does not wait.
Time SettlesAt(const Project& project, const PullVerdict& result, Time settle_seconds, Time now);

// Whether a settled verdict may start a comment. There is no placeholder, and good news waits until it is final.
bool IsAnnounceable(const PullVerdict& result);

// Whether a comment that people were notified of as `announced` now needs a follow-up.
bool NeedsAlert(std::optional<Verdict> announced, Verdict now);

// A text that changes with the facts that a PR's verdict rests on, but not with the bands or the templates.
std::string DescribeEvidence(const Project& project, const PlacedPull& pull);

// False if the rules limit comments to paths that the PR is known not to touch.
bool TouchesCommentPaths(const Project& project, const PlacedPull& pull);

}  // namespace nightjar
