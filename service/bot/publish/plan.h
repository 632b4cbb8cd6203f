#pragma once

// bot/publish: what to post, and posting it once. A Plan is a pure function of an assessment, the posts so far, the
// policy and the time (pull_plan.cc, issue_plan.cc, nightly_plan.cc, rerun_plan.cc). The Outbox carries it out through
// a Forge, and records each step in a PostLog before it takes it, so that a crash or a lost reply repeats nothing. A
// Publisher joins the two.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/regress/failure_episodes.h"
#include "bot/facts/backoff.h"
#include "bot/publish/policy.h"
#include "forge/forge.h"
#include "model/post.h"
#include "report/present/report_context.h"

namespace nightjar {

// A comment that should exist exactly once.
struct WantedComment {
  PostKey key;
  int issue = 0;
  std::string marker;  // Its first line.
  std::string body;
  PostContent content;                // It is edited when the post shows other content.
  std::optional<Verdict> verdict;     // That it reports.
  std::optional<Time> written_after;  // Spares reading all of a long thread.
  bool only_edit = false;             // It corrects a comment that may exist, and is not worth a new one.
  std::optional<Time> news_since;     // When the results came that it is the first to report.
};

// An issue that should exist exactly once.
struct WantedIssue {
  WantedComment text;  // Its body, which is on no `issue`. It and `title` are empty if only `state` may be due.
  std::string title;   // It is set once, so that a person's own stays.
  IssueState state = IssueState::kOpen;
  std::vector<std::string> other_markers;                   // It may have been opened with one of these instead.
  std::function<std::string(int original)> duplicate_body;  // For one too many, which cannot be deleted.
};

struct WantedLabel {
  PrNumber pr;
  std::string label;  // Empty for none.
  std::vector<std::string> instead_of;
  PostContent content;
  std::string fallback;  // For a repository that lacks `label`, where the service may create none.
};

struct WantedCheck {
  PostKey key;
  CommitCheck check;
  PostContent content;
};

// A workflow run that measures one commit.
struct WantedProbe {
  PostKey key;
  std::string workflow;
  std::string ref;
  std::map<std::string, std::string> inputs;
};

struct WantedMessage {
  PostKey key;
  std::string text;
};

// What has to be done to bring some posts up to date, in this order. It is empty if they are.
struct Plan {
  Posts records;  // Saved before anything is sent.
  std::optional<WantedMessage> slack;
  std::vector<WantedIssue> issues;  // All are of one subject, and none is sent unless those before it were.
  std::optional<WantedComment> comment;
  // It follows `comment`, unless that had to be created anew and so has notified everyone itself.
  std::optional<WantedComment> follow_up;
  std::vector<WantedComment> corrections;  // Of earlier follow-ups, once `comment` is right.
  std::optional<WantedLabel> label;
  std::optional<WantedCheck> check;
  std::optional<WantedProbe> probe;
  std::vector<WantedProbe> reruns;  // None is sent unless those before it were.
  // A post's new evidence hash. It is saved last, so that whatever is still owed outlives a change of rules.
  std::optional<std::pair<PostKey, std::string>> evidence;
  std::optional<Instant> again;  // When to plan again, if something has to wait.
  // The same for an edit that pool_edits.h holds back. Nothing counts as owed meanwhile.
  std::optional<Instant> held_until;

  bool Sends() const {
    return slack || !issues.empty() || comment || follow_up || !corrections.empty() || label || check || probe ||
           !reruns.empty();
  }
};

// `assessment` is a summary: the PR is assessed in full, and its posts are rendered, only if they are to be written.
// `posts` holds the PR's, and for a flagged one those of all probes.
Plan PlanPull(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
              Instant now);

// The issue of a regression of the nightlies, its probe, and the comment that stands in for an issue. `posts` holds the
// audience, those of its id and aliases, its newest PR's, and those of all probes.
Plan PlanRegression(const ReportContext& context, const Regression& regression, const Posts& posts,
                    const Policy& policy, Instant now);

// `posts` holds the audience, and the issues of every id that the episode has had.
Plan PlanFailure(const ReportContext& context, const FailureEpisode& episode, const Posts& posts, const Policy& policy);

// For the issue `key`, whose regression or failure is gone.
Plan PlanWithdrawal(const ReportContext& context, const PostKey& key, const Posts& posts, const Policy& policy,
                    Instant now);

// Notes from when each branch's regressions are news. `posts` holds the audiences, all regressions' issues and their
// marks.
Plan PlanAudience(std::span<const BranchView> branches, const Posts& posts, const Policy& policy, Instant now);

// `posts` holds the commit's, and the audiences.
Plan PlanSummary(const ReportContext& context, const std::string& commit, const Posts& posts, const Policy& policy,
                 Instant now);

// `posts` holds those of the last nightly's commit. `retracted_arrival` is when the branch's latest retracted run came.
Plan PlanSilence(const ReportContext& context, std::optional<Time> retracted_arrival, const Posts& posts,
                 const Policy& policy, Instant now);

// `posts` holds those of all probes.
Plan PlanReruns(Assessor& assessor, const Posts& posts, const Policy& policy, Instant now);

// Null if there is none.
inline const Post* FindPost(const Posts& posts, const PostKey& key) {
  const auto found = posts.find(key);
  return found == posts.end() ? nullptr : &found->second;
}

inline bool NeedsWriting(const Posts& posts, const WantedComment& wanted) {
  const Post* post = FindPost(posts, wanted.key);
  return post == nullptr || !post->Shows(wanted.content);
}

// For what cannot be looked up afterwards: true once it has been sent, or may have been.
inline bool WasSent(const Posts& posts, const PostKey& key) {
  const Post* post = FindPost(posts, key);
  return post != nullptr && post->posted_at;
}

}  // namespace nightjar
