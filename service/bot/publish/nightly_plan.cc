// Each nightly's summary, and the notice that nightlies have stopped: for the tracking issue and for Slack.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/compare/counters.h"
#include "bot/publish/plan.h"
#include "report/posts/notices.h"

namespace nightjar {
namespace {

PostKey KeyOfCommit(PostKind kind, const Snapshot& snapshot, const std::string& commit) {
  return {.kind = kind, .branch = snapshot.branch(), .commit = commit};
}

// False for what came more than a day before the issue or Slack was configured, so that neither starts with a flood.
bool IsNewsTo(PostKind audience, const Nightly& nightly, const Posts& posts, Time now, Plan& plan) {
  const Post* joined = FindPost(posts, {audience});
  if (joined == nullptr) joined = &(plan.records[{audience}] = {.posted_at = now});
  return nightly.received_at + kSecondsPerDay >= joined->posted_at;
}

// A summary is a record of that night. It is rewritten when its own samples or PRs change, not as later nights come.
PostContent SummaryContent(const Snapshot& snapshot, const Nightly& nightly, const std::vector<Failure>& failures) {
  const Timeline& timeline = snapshot.timeline();
  NightlyIndex index = timeline.IndexFrom(nightly.place);
  while (index > NightlyIndex(0) && timeline.IsProbe(index - 1)) --index;
  const std::optional<Place> previous = timeline.PlaceBefore(index);
  // A failure's PRs can reach back past the other kind's nightly.
  const Place since =
      std::min(previous.value_or(nightly.place), EarliestNightlyBefore(snapshot, failures).value_or(nightly.place));
  return {PostContent::State::kCurrent, fmt::format("{} {} {} {}", CountSamples(nightly.runs), nightly.received_at,
                                                    previous ? ShortCommit(snapshot.CommitAt(*previous)) : "",
                                                    snapshot.pulls().Between(since, nightly.place).size())};
}

Plan PlanRetraction(const ReportContext& context, WantedComment comment, const Posts& posts, const Policy& policy) {
  comment.content = {PostContent::State::kRetracted};
  if (!policy.repo.summary_issue || !posts.contains(comment.key) || !NeedsWriting(posts, comment)) return {};
  comment.body = RenderRetractedSummary(context, comment.key.commit);
  comment.only_edit = true;
  return {.comment = std::move(comment)};
}

// True if a notice other than `key` went out after the last results came, and so speaks of the same silence.
bool AlreadyTold(const Posts& posts, const PostKey& key) {
  return std::ranges::any_of(posts, [&](const auto& entry) {
    const auto& [other, post] = entry;
    const bool same_audience = other.kind == key.kind && other.branch == key.branch;
    const bool went_out = other.kind == PostKind::kSlackSilence || post.MayExist();
    return same_audience && other != key && went_out && post.posted_at > key.serial;
  });
}

}  // namespace

Plan PlanSummary(const ReportContext& context, const std::string& commit, const Posts& posts, const Policy& policy,
                 Instant now) {
  const Snapshot& snapshot = context.snapshot();
  const CommitLocation location = snapshot.line().Find(commit);
  if (!location.OnLine()) return {};
  WantedComment comment{.key = KeyOfCommit(PostKind::kSummary, snapshot, commit),
                        .issue = policy.repo.summary_issue.value_or(0),
                        .marker = SummaryMarker(context, commit)};
  const Nightly* nightly = snapshot.timeline().Find(*location.place);
  if (nightly == nullptr || nightly->IsInherited()) return PlanRetraction(context, std::move(comment), posts, policy);

  const std::vector<Failure> failures = FailuresBetween(snapshot, nightly->place, nightly->place);
  const bool failed = !failures.empty();
  // A commit measured after the fact is part of a search, and no night's news.
  const bool probe = snapshot.timeline().IsProbe(snapshot.timeline().IndexFrom(nightly->place));
  if (probe && !failed && !posts.contains(comment.key)) return {};
  const Time settles_at = SettlesAt(snapshot, *nightly, policy, SecondsOf(now));
  if (settles_at > SecondsOf(now) && !failed) return {.again = InstantOf(settles_at)};

  Plan plan;
  comment.content = SummaryContent(snapshot, *nightly, failures);
  const bool to_issue = policy.repo.summary_issue &&
                        IsNewsTo(PostKind::kIssueAudience, *nightly, posts, SecondsOf(now), plan) &&
                        NeedsWriting(posts, comment);
  const PostKey slack_failure = KeyOfCommit(PostKind::kSlackFailure, snapshot, commit);
  const PostKey slack =
      failed || WasSent(posts, slack_failure) ? slack_failure : KeyOfCommit(PostKind::kSlackSummary, snapshot, commit);
  const bool to_slack = !policy.repo.slack_webhook.empty() &&
                        IsNewsTo(PostKind::kSlackAudience, *nightly, posts, SecondsOf(now), plan) &&
                        !WasSent(posts, slack);
  if (!to_issue && !to_slack) return plan;

  const NightlySummary summary = SummariseNightly(context.assessor, *nightly, Detail::kFull);
  if (to_slack) plan.slack = {slack, RenderSummary(context, summary, Medium::kSlack)};
  if (to_issue) {
    comment.body = RenderSummary(context, summary, Medium::kMarkdown);
    comment.verdict = summary.verdict;
    comment.written_after = std::min(nightly->time, snapshot.line().At(nightly->place).time) - kSecondsPerDay;
    plan.comment = std::move(comment);
  }
  return plan;
}

Plan PlanSilence(const ReportContext& context, std::optional<Time> retracted_arrival, const Posts& posts,
                 const Policy& policy, Instant now) {
  // Nightlies whose commits cannot be fetched have not stopped.
  if (policy.mirror_behind) return {.again = now + policy.poll_interval};
  const Snapshot& snapshot = context.snapshot();
  const std::optional<Time> due_at = SilentFrom(snapshot, retracted_arrival, policy);
  if (!due_at) return {};
  if (*due_at > SecondsOf(now)) return {.again = InstantOf(*due_at)};

  const Nightly& last = snapshot.timeline().Nightlies().back();
  // Nightlies can resume on the same commit and stop again, so a notice goes by the last arrival too.
  const auto key_of = [&](PostKind kind) {
    return PostKey{
        .kind = kind, .branch = snapshot.branch(), .commit = snapshot.CommitAt(last.place), .serial = last.received_at};
  };
  Plan plan;
  const PostKey slack = key_of(PostKind::kSlackSilence);
  if (!policy.repo.slack_webhook.empty() && !WasSent(posts, slack) && !AlreadyTold(posts, slack)) {
    plan.slack = {slack, RenderSilence(context, last, Medium::kSlack)};
  }
  WantedComment comment{.key = key_of(PostKind::kSilence),
                        .issue = policy.repo.summary_issue.value_or(0),
                        .marker = SilenceMarker(context, last),
                        .content = {PostContent::State::kFixed}};
  if (policy.repo.summary_issue && NeedsWriting(posts, comment) && !AlreadyTold(posts, comment.key)) {
    comment.body = RenderSilence(context, last, Medium::kMarkdown);
    plan.comment = std::move(comment);
  }
  return plan;
}

}  // namespace nightjar
