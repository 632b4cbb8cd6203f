// How a regression or a failure reaches people as a whole: by its issue, or lacking that by one calm comment.

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "bot/publish/conclusions.h"
#include "bot/publish/issue_subjects.h"
#include "bot/publish/plan.h"
#include "bot/publish/workflow_runs.h"
#include "report/posts/issue_posts.h"

namespace nightjar {
namespace {

// Who hears of a regression that alarms nobody.
std::string_view OutletOf(const RepoConfig& repo) {
  if (repo.regression_issues) return "issue";
  return repo.HasSummaries() ? "summary" : "comment";
}

// A rerun of an old nightly does not make it news. Imported history has no time of arrival, so it never is.
Time FirstArrival(const Nightly& nightly) {
  Time first = nightly.received_at;
  for (const SharedRun& run : nightly.runs) first = std::min(first, run->received_at);
  return first;
}

PostKey AudienceOf(const Snapshot& snapshot) {
  return {.kind = PostKind::kRegressionAudience, .branch = snapshot.branch()};
}

bool IsNewsOfBranch(const Snapshot& snapshot, const Nightly& nightly, Time arrival, const Posts& posts,
                    const Policy& policy) {
  const Post* audience = FindPost(posts, AudienceOf(snapshot));
  return audience != nullptr && arrival >= audience->posted_at && nightly.time >= policy.comment_since &&
         !snapshot.IsInherited(nightly.place);
}

// An old failure is news once it returns. A counter may fail in any upload of a nightly, so the last one counts.
bool IsNewsOfBranch(const Snapshot& snapshot, const FailureEpisode& episode, const Posts& posts, const Policy& policy) {
  const auto is_news = [&](Place place) {
    const Nightly& nightly = *snapshot.timeline().Find(place);
    return IsNewsOfBranch(snapshot, nightly, nightly.received_at, posts, policy);
  };
  return is_news(episode.post) || std::ranges::any_of(episode.counters, [&](const FailingCounter& counter) {
           return counter.again_at && is_news(*counter.again_at);
         });
}

bool HoldsKind(const Posts& posts, PostKind kind) {
  return std::ranges::any_of(posts, [&](const auto& entry) { return entry.first.kind == kind; });
}

// What the issue of a regression or a failure should show.
struct IssueDraft {
  PostKey key;                       // That a new issue would get.
  std::vector<std::string> aliases;  // Other ids that an issue may have been opened under.
  IssueState state = IssueState::kOpen;
  bool may_open = false;
  std::optional<Time> written_after;
  std::string conclusion;
  std::function<std::string()> render_title = [] { return std::string(); };
  std::function<std::string(const std::string& marker)> render;
};

// The branch's issues for the subject, by number. Those whose numbers are not known come last.
std::vector<std::pair<PostKey, Post>> IssuesOf(const IssueDraft& draft, const Posts& posts) {
  std::vector<std::pair<PostKey, Post>> issues;
  for (const auto& [key, post] : posts) {
    if (key.kind == draft.key.kind && key.branch == draft.key.branch && post.MayExist()) issues.emplace_back(key, post);
  }
  std::ranges::stable_sort(issues, {}, [](const auto& issue) {
    return issue.second.remote_id.value_or(std::numeric_limits<int64_t>::max());
  });
  return issues;
}

void PlanIssues(const ReportContext& context, const IssueDraft& draft, const Posts& posts, Plan& plan) {
  const bool failure = draft.key.kind == PostKind::kFailureIssue;
  const std::vector<std::pair<PostKey, Post>> issues = IssuesOf(draft, posts);
  const bool on_other_branch = std::ranges::any_of(posts, [&](const auto& entry) {
    return entry.first.kind == draft.key.kind && entry.first.branch != draft.key.branch && entry.second.MayExist();
  });
  const bool open = draft.state == IssueState::kOpen;
  if (issues.empty() && (!open || !draft.may_open || on_other_branch)) return;

  const auto wanted_as = [&](const PostKey& key, IssueState state) {
    return WantedIssue{.text = {.key = key,
                                .marker = IssueMarker(failure, key.commit),
                                .written_after = draft.written_after,
                                .only_edit = state != IssueState::kOpen},
                       .state = state,
                       .duplicate_body = [&templates = context.templates, links = context.links](int original) {
                         return RenderDuplicateIssue(templates, links, original, "");
                       }};
  };
  WantedIssue first = wanted_as(issues.empty() ? draft.key : issues.front().first, draft.state);
  first.text.content = ContentOf(draft.conclusion);
  if (NeedsWriting(posts, first.text)) {
    first.title = draft.render_title();
    first.text.body = draft.render(first.text.marker);
  }
  std::vector<std::string> ids = draft.aliases;
  ids.push_back(draft.key.commit);
  for (const std::string& id : ids) {
    const Post* own = FindPost(posts, {.kind = draft.key.kind, .branch = draft.key.branch, .commit = id});
    if (own == nullptr || !own->remote_id) first.other_markers.push_back(IssueMarker(failure, id));
  }
  plan.issues.push_back(std::move(first));
  if (issues.empty() || !issues.front().second.remote_id) return;

  // They keep their markers and their posts, as a retraction may make two subjects of the one again.
  const int original = static_cast<int>(*issues.front().second.remote_id);
  for (size_t i = 1; i < issues.size(); ++i) {
    WantedIssue later = wanted_as(issues[i].first, IssueState::kNotPlanned);
    later.text.content = ContentOf(std::to_string(original));
    if (NeedsWriting(posts, later.text)) {
      later.text.body = RenderDuplicateIssue(context.templates, context.links, original, later.text.marker);
    }
    plan.issues.push_back(std::move(later));
  }
}

// No issue of a nightly was written before this, whichever of the clocks is off.
Time EarliestWriting(const Snapshot& snapshot, const Nightly& nightly) {
  return std::min(nightly.time, snapshot.line().At(nightly.place).time) - kSecondsPerDay;
}

IssueState IssueStateOf(TriageState state) {
  if (state == TriageState::kOpen) return IssueState::kOpen;
  return state == TriageState::kRecovered ? IssueState::kCompleted : IssueState::kNotPlanned;
}

PostKey KeyOfRegression(PostKind kind, const Snapshot& snapshot, const Regression& regression) {
  return {.kind = kind, .branch = snapshot.branch(), .commit = regression.id};
}

void NoteSeries(const PostKey& key, const std::string& mark, const Posts& posts, Plan& plan) {
  Post issue = posts.contains(key) ? posts.at(key) : Post();
  if (std::exchange(issue.evidence_hash, mark) != mark) plan.records[key] = issue;
}

// Asks for the comment of its newest PR, as a recheck would. That is done once, though a search moves the window.
void PlanStandIn(const Snapshot& snapshot, const Regression& regression, const Posts& posts, const Policy& policy,
                 Plan& plan) {
  const PlacedPull* newest = NewestPullOf(snapshot, regression);
  if (regression.state != TriageState::kOpen || regression.alarms || newest == nullptr ||
      newest->merged_at < policy.comment_since) {
    return;
  }
  const PostKey key{PostKind::kVerdict, newest->number};
  Post comment = posts.contains(key) ? posts.at(key) : Post();
  if (!comment.MayExist()) {
    comment.content = {PostContent::State::kRequested};
    plan.records[key] = comment;
  }
  plan.records[KeyOfRegression(PostKind::kRegressionTold, snapshot, regression)] = {};
}

// New rules find regressions all through the past, which are no news. Those of the last day may still be owed.
void PassOverThePast(const BranchView& branch, const Posts& posts, Time news_since, Instant now, Plan& plan) {
  Assessor assessor(branch);
  const Snapshot& snapshot = assessor.snapshot();
  const Timeline& timeline = snapshot.timeline();
  for (NightlyIndex index(0); index < timeline.End(); ++index) {
    if (timeline.At(index).received_at < news_since) continue;
    for (const auto& regression : assessor.NightlyRegressionsBetween(index, index + 1)) {
      const PostKey told = KeyOfRegression(PostKind::kRegressionTold, snapshot, *regression);
      const bool known =
          posts.contains(told) || posts.contains(KeyOfRegression(PostKind::kRegressionIssue, snapshot, *regression));
      const bool old = FirstArrival(*timeline.Find(*regression->first_shown)) + kSecondsPerDay < SecondsOf(now);
      if (regression->state == TriageState::kOpen && old && !known) plan.records[told] = {};
    }
  }
}

}  // namespace

Plan PlanRegression(const ReportContext& context, const Regression& regression, const Posts& posts,
                    const Policy& policy, Instant now) {
  const Snapshot& snapshot = context.snapshot();
  const Nightly& nightly = *snapshot.timeline().Find(*regression.first_shown);
  const bool recent = IsNewsOfBranch(snapshot, nightly, FirstArrival(nightly), posts, policy);
  const bool has_issue = HoldsKind(posts, PostKind::kRegressionIssue);
  if (!recent && !has_issue) return {};
  const Time settles_at = SettlesAt(snapshot, nightly, policy, SecondsOf(now));
  if (settles_at > SecondsOf(now) && !has_issue) return {.again = InstantOf(settles_at)};
  // On a line that may be out of date, an issue changes only for the worse.
  if (policy.mirror_behind && regression.state != TriageState::kOpen) return {.again = now + policy.poll_interval};

  Plan plan;
  const bool news = recent && !HoldsKind(posts, PostKind::kRegressionTold);
  const bool searched = policy.repo.bisect && recent;
  const std::optional<NextProbe> probe =
      searched || policy.repo.regression_issues ? context.assessor.ProbeFor(regression) : std::nullopt;
  if (searched) PlanProbe(snapshot, probe, posts, *policy.repo.bisect, now, plan);
  if (news && OutletOf(policy.repo) == "comment") PlanStandIn(snapshot, regression, posts, policy, plan);
  if (!policy.repo.regression_issues) return plan;
  const std::optional<NextProbe> shown_probe = regression.state == TriageState::kOpen ? probe : std::nullopt;
  const IssueDraft draft{
      .key = KeyOfRegression(PostKind::kRegressionIssue, snapshot, regression),
      .aliases = regression.aliases,
      .state = IssueStateOf(regression.state),
      .may_open = news,
      .written_after = EarliestWriting(snapshot, nightly),
      .conclusion = DescribeConclusion(snapshot, regression) + DescribeConclusion(snapshot, shown_probe),
      .render_title = [&] { return RenderIssueTitle(context, regression); },
      .render =
          [&](const std::string& marker) { return RenderIssue(context, regression, shown_probe, searched, marker); }};
  PlanIssues(context, draft, posts, plan);
  if (!plan.issues.empty()) NoteSeries(plan.issues.front().text.key, SeriesMarkOf(snapshot, regression), posts, plan);
  return plan;
}

Plan PlanFailure(const ReportContext& context, const FailureEpisode& episode, const Posts& posts,
                 const Policy& policy) {
  const Snapshot& snapshot = context.snapshot();
  const Nightly& nightly = *snapshot.timeline().Find(episode.post);
  IssueDraft draft{.key = {.kind = PostKind::kFailureIssue, .branch = snapshot.branch(), .commit = episode.id},
                   .state = episode.ended_at ? IssueState::kCompleted : IssueState::kOpen,
                   .may_open = IsNewsOfBranch(snapshot, episode, posts, policy),
                   .written_after = EarliestWriting(snapshot, nightly),
                   .conclusion = DescribeConclusion(snapshot, episode),
                   .render_title = [&] { return RenderIssueTitle(context, episode); },
                   .render = [&](const std::string& marker) { return RenderIssue(context, episode, marker); }};
  for (const auto& [key, post] : posts) {
    if (key.kind == PostKind::kFailureIssue) draft.aliases.push_back(key.commit);
  }
  Plan plan;
  PlanIssues(context, draft, posts, plan);
  return plan;
}

Plan PlanWithdrawal(const ReportContext& context, const PostKey& key, const Posts& posts, const Policy& policy,
                    Instant now) {
  if (!policy.repo.regression_issues || !HoldsKind(posts, key.kind)) return {};
  if (policy.mirror_behind) return {.again = now + policy.poll_interval};
  const IssueDraft draft{.key = key,
                         .state = IssueState::kNotPlanned,
                         .conclusion = "withdrawn",
                         .render = [&](const std::string& marker) {
                           return RenderWithdrawnIssue(context, key.kind == PostKind::kFailureIssue, marker);
                         }};
  Plan plan;
  PlanIssues(context, draft, posts, plan);
  return plan;
}

Plan PlanAudience(std::span<const BranchView> branches, const Posts& posts, const Policy& policy, Instant now) {
  Plan plan;
  // A branch that has left the configuration starts anew if it returns.
  for (const auto& [key, post] : posts) {
    if (key.kind == PostKind::kRegressionAudience && post.posted_at) plan.records[key] = {};
  }
  for (const BranchView& branch : branches) {
    const PostKey key = AudienceOf(*branch.snapshot);
    const Post* known = FindPost(posts, key);
    // Results can arrive before the first pass, so they count from the start of the process.
    Post audience{.content = ContentOf(OutletOf(policy.repo)),
                  .settings_hash = branch.snapshot->rules().hash,
                  .posted_at = policy.started_at};
    if (known != nullptr && known->content == audience.content) {
      audience.posted_at = known->posted_at;
      if (known->settings_hash != audience.settings_hash) PassOverThePast(branch, posts, *known->posted_at, now, plan);
    }
    // It sorts last, and so is saved last.
    plan.records[key] = audience;
    if (known != nullptr && *known == audience) plan.records.erase(key);
  }
  return plan;
}

}  // namespace nightjar
