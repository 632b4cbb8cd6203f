#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "analysis/assess/assessment.h"
#include "analysis/review/nightly_summary.h"
#include "bot/config/config.h"
#include "forge/forge.h"
#include "model/post.h"

// When a verdict is worth someone's attention. No I/O.
namespace nightjar {

// The settings that a plan follows.
struct Policy {
  const RepoConfig& repo;
  Time comment_since = 0;
  Time started_at = 0;  // Of this process.
  Time settle_seconds = 0;
  std::chrono::milliseconds poll_interval{};
  std::string settings_hash;  // Of the rules, templates and release in force.
  bool checks_have_summary = false;
  bool short_of_writes = false;                                                   // See Forge::IsShortOfWrites.
  bool mirror_behind = false;                                                     // Fetches are failing.
  std::function<bool(const Snapshot&, const Nightly&)> is_complete = IsComplete;  // Or a memo of it.
};

// A short hash of a text, as posts record it.
inline constexpr size_t kContentHashDigits = 24;
std::string ContentHash(std::string_view text);
inline PostContent ContentOf(std::string_view text) { return {PostContent::State::kCurrent, ContentHash(text)}; }

// The label of a PR. `alarmed` is true if it has had an alarm.
std::string LabelOf(const RepoConfig& repo, const Assessment& assessment, bool alarmed);
// Those that a repository needs; and those with the one for an ended alarm, which it can do without.
std::vector<std::string> VerdictLabels(const RepoConfig& repo);
std::vector<std::string> AllLabels(const RepoConfig& repo);

CommitCheck::Conclusion ConclusionOf(const Assessment& assessment);

// When the branch counts as silent, if no more results come. Empty if it never will.
// A nightly that was retracted has still arrived, so `retracted_arrival` can only put that off.
std::optional<Time> SilentFrom(const Snapshot& snapshot, std::optional<Time> retracted_arrival, const Policy& policy);

// From when a nightly may be reported: at once if no shard is due, else after `settle_seconds` of quiet.
Time SettlesAt(const Snapshot& snapshot, const Nightly& nightly, const Policy& policy, Time now);

// The same for all the nightlies that a verdict rests on. A failure counter does not wait.
Time SettlesAt(const Snapshot& snapshot, const Assessment& assessment, const Policy& policy, Time now);

// Whether a settled verdict may be shown. There is no placeholder, and good news waits until it is final.
bool IsAnnounceable(const Assessment& assessment);

// True if the PR was merged at or after that time; for an open one, if its run arrived then.
bool IsSince(const Assessment& assessment, Time since);

// Whether an open PR's result is worth a first comment that nobody has asked for.
bool IsNewsBeforeMerge(const Assessment& assessment);

// Whether a comment that people were notified of as `announced` now needs a follow-up. Both are an Assessment's
// Loudness.
bool NeedsAlert(std::optional<Verdict> announced, Verdict now);

// A text that changes with the facts that a PR's verdict rests on, but not with the bands or the templates.
std::string DescribeEvidence(const Snapshot& snapshot, const Assessment& assessment);

// The PR of a regression's windows that landed last; of their overlap, if that has any. Null if there is none.
const PlacedPull* NewestPullOf(const Snapshot& snapshot, const Regression& regression);

// False if the rules limit comments to paths that the PR is known not to touch.
bool TouchesCommentPaths(const Snapshot& snapshot, const PlacedPull& pull);

}  // namespace nightjar
