#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/time.h"
#include "model/numbers.h"
#include "model/status.h"

// What the service has published, or is about to. It is recorded so that each post is made once.

namespace nightjar {

enum class PostKind : uint8_t {
  // On a PR.
  kVerdict,
  kRegressionAlert,  // Follow-ups. The key's `serial` counts those of that kind before it.
  kFailureAlert,
  kLabel,
  kCheck,     // Before the merge there is one for each head, which is the key's `commit`.
  kAlarm,     // No post, but the memory that these have been red. `announced` is the verdict of the last alarm.
  kPoolEdit,  // No post, but the time of a recent edit that other PRs' runs alone caused. Serial -1 marks one that is
              // held back.
  // For a commit of a branch.
  kSummary,
  kSlackSummary,
  kSlackFailure,  // Slack cannot edit, so a failure counter that comes after the summary gets a message of its own.
  kSilence,
  kSlackSilence,
  // A workflow run that measures a commit: a probe, one end of a rerun, or a PR's head.
  // bot/publish/workflow_runs.h has the keys.
  kProbe,
  // The answer to a command.
  kReply,
  // The issue that follows a regression or a failure. Its key's `commit` is that one's id. One that has
  // outlasted a change of id has its number in `serial`.
  kRegressionIssue,
  kFailureIssue,
  kIssueState,  // Whether the service last left an issue open or closed. Its key's `serial` is the issue's number.
  // No post, but the mark of a regression that nobody more is to be told of. Its key is like an issue's.
  kRegressionTold,
  // No posts, but the times at which the summaries' issue, Slack and the present way of telling of regressions were
  // first seen in the configuration.
  kIssueAudience,
  kSlackAudience,
  kRegressionAudience,
};

// As the store spells it.
std::string_view Name(PostKind kind);
std::optional<PostKind> ParsePostKind(std::string_view name);

// Each kind fills in the fields that tell its posts apart.
struct PostKey {
  PostKind kind = PostKind::kVerdict;
  std::optional<PrNumber> pr;
  std::string branch;
  std::string commit;
  int64_t serial = 0;  // A reply's command; for a silence, when the last results before it arrived.

  auto operator<=>(const PostKey&) const = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
};

// For logs and messages, such as "verdict:12".
std::string Name(const PostKey& key);

// What the forge is known to show.
struct PostContent {
  enum class State : uint8_t {
    kUnknown,    // Nothing yet, or a write is under way and it may show the old or the new.
    kRequested,  // Someone asked for it to be written anew.
    kCurrent,    // What `fingerprint` stands for.
    kFixed,      // It is written once, and never edited.
    kRetracted,  // A summary has given way to a note that its runs were retracted.
  };

  State state = State::kUnknown;
  std::string fingerprint;  // Only with kCurrent.

  friend bool operator==(const PostContent&, const PostContent&) = default;
};

struct Post {
  std::optional<int64_t> remote_id;  // Of a comment that is known to exist; for an issue, its number.
  PostContent content;
  std::optional<std::string> settings_hash;  // Of the rules and templates that made the content.
  std::optional<Verdict> announced;          // The verdict that people were notified of, or a better one shown since.
  bool unsure = false;                       // A request to create it had no clear outcome.
  std::optional<Time> posted_at;
  std::optional<std::string> evidence_hash;  // Of the facts that it was last found to be right for.

  bool MayExist() const { return remote_id || unsure; }
  bool Requested() const { return content.state == PostContent::State::kRequested; }
  // True if there is nothing to send for it to show `wanted`.
  bool Shows(const PostContent& wanted) const { return content == wanted && !unsure; }
  friend bool operator==(const Post&, const Post&) = default;
};

using Posts = std::map<PostKey, Post>;

// Selects the posts whose keys have all the values that it gives.
struct PostQuery {
  std::optional<PostKind> kind;
  std::optional<PrNumber> pr;
  std::optional<std::string> commit;

  bool Matches(const PostKey& key) const {
    return (!kind || kind == key.kind) && (!pr || pr == key.pr) && (!commit || commit == key.commit);
  }
};

}  // namespace nightjar
