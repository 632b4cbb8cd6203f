// A PR's comment, follow-up, label, check and bisection.

#include "base/stages.h"
#include "bot/publish/plan.h"
#include "bot/publish/workflow_runs.h"
#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

// Plans for a verdict that has settled.
class PullPlanner {
 public:
  PullPlanner(const ReportContext& context, const PlacedPull& pull, const Posts& posts, const Policy& policy,
              Instant now, bool announceable)
      : context_(context),
        assessment_(context.assessor.Assess(pull, Detail::kFull)),
        posts_(posts),
        policy_(policy),
        now_(now),
        announceable_(announceable),
        key_{PostKind::kVerdict, pull.number},
        post_(posts.contains(key_) ? posts.at(key_) : Post()),
        body_(RenderComment(context, assessment_)),
        content_(ContentOf(body_)) {}

  Plan Make() const {
    Plan plan;
    const std::string evidence = ContentHash(DescribeEvidence(context_.snapshot(), *assessment_.pull));
    if (OnlySettingsChanged(evidence)) {
      // What the PR would get now becomes the mark that later changes are seen against.
      Post& kept = plan.records[key_] = post_;
      kept.content = content_;
      kept.settings_hash = policy_.settings_hash;
      return plan;
    }
    PlanComment(plan);
    PlanFollowUp(plan);
    if (!StandsWithComment(PostKind::kLabel, evidence)) PlanLabel(plan);
    if (!StandsWithComment(PostKind::kCheck, evidence)) PlanCheck(plan);
    PlanProbe(plan);
    if (post_.evidence_hash != evidence) plan.evidence = {key_, evidence};
    return plan;
  }

 private:
  PrNumber pr() const { return assessment_.pull->number; }
  bool Worsened() const { return NeedsAlert(post_.announced, assessment_.verdict); }

  // New rules or templates rewrite nothing by themselves. A failure that nobody has been told of is the exception.
  bool OnlySettingsChanged(const std::string& evidence) const {
    const bool settled = !post_.unsure && post_.content.state == PostContent::State::kCurrent;
    const bool new_failure = assessment_.verdict == Verdict::kFailure && (Worsened() || !post_.MayExist());
    return settled && post_.settings_hash != policy_.settings_hash && post_.evidence_hash == evidence && !new_failure;
  }

  // True for a label or check that earlier settings made, for as long as the comment beside it is left as it was.
  bool StandsWithComment(PostKind kind, const std::string& evidence) const {
    const Post* post = FindPost(posts_, {kind, pr()});
    const bool earlier = post != nullptr && post->content.state == PostContent::State::kCurrent &&
                         post->settings_hash != policy_.settings_hash;
    return earlier && post_.Shows(content_) && post_.evidence_hash == evidence;
  }

  void PlanComment(Plan& plan) const {
    // Once bad news has been taken back, the next is news again. The outbox notes that even if the text is the same.
    if (post_.Shows(content_) && post_.announced <= assessment_.verdict) return;
    const bool earned = post_.Requested() || (announceable_ && assessment_.verdict >= policy_.repo.comment_on);
    if (!earned && !post_.MayExist()) {
      plan.records[key_] = {.content = content_,
                            .settings_hash = policy_.settings_hash,
                            .posted_at = SecondsOf(now_),
                            .evidence_hash = post_.evidence_hash};
      return;
    }
    plan.comment = {.key = key_,
                    .issue = pr().value(),
                    .marker = std::string(kVerdictMarker),
                    .body = body_,
                    .content = content_,
                    .verdict = assessment_.verdict,
                    .only_edit = !earned};
    if (!post_.MayExist() && !post_.Requested() && assessment_.adjacent->last_place) {
      plan.comment->news_since = context_.snapshot().timeline().Find(*assessment_.adjacent->last_place)->received_at;
    }
  }

  void PlanFollowUp(Plan& plan) const {
    if (assessment_.verdict < Verdict::kRegression || !(post_.MayExist() || post_.Requested())) return;
    const bool failure = assessment_.verdict == Verdict::kFailure;
    const PostKey key{failure ? PostKind::kFailureAlert : PostKind::kRegressionAlert, pr()};
    const Post* known = FindPost(posts_, key);
    if (known == nullptr) {
      if (!Worsened() || !post_.MayExist() || post_.Shows(content_)) return;
      // It is marked as owed before the edit, so that a crash between the two cannot lose it.
      plan.records[key] = {};
    } else if (!Worsened() && !known->unsure) {
      return;
    }
    plan.follow_up = {.key = key,
                      .issue = pr().value(),
                      .marker = AlertMarker(assessment_.verdict),
                      .body = RenderAlert(context_, assessment_),
                      .content = {PostContent::State::kFixed},
                      .verdict = assessment_.verdict};
  }

  // A label or check is set once the verdict may be announced, and is kept right from then on.
  bool IsDue(PostKind kind) const { return announceable_ || posts_.contains({kind, pr()}); }

  bool Shows(PostKind kind, const PostContent& content) const {
    const Post* post = FindPost(posts_, {kind, pr()});
    return post != nullptr && post->Shows(content);
  }

  void PlanLabel(Plan& plan) const {
    if (!policy_.repo.label || !IsDue(PostKind::kLabel)) return;
    const std::string label = announceable_ ? LabelOf(policy_.repo, assessment_.verdict) : "";
    if (!Shows(PostKind::kLabel, ContentOf(label))) {
      plan.label = {pr(), label, VerdictLabels(policy_.repo), ContentOf(label)};
    }
  }

  void PlanCheck(Plan& plan) const {
    if (!policy_.repo.check || !assessment_.pull->Mapped() || !IsDue(PostKind::kCheck)) return;
    const CommitCheck check{assessment_.pull->location.commit->id,
                            pr(),
                            ConclusionOf(assessment_),
                            RenderHeadline(context_, assessment_),
                            body_.substr(kVerdictMarker.size()),
                            context_.links.PullPage(pr())};
    // A forge keeps only so many statuses of a commit, so one is not sent again for text that it does not show.
    const PostContent content = ContentOf(check.title + (policy_.checks_have_summary ? check.summary : ""));
    if (!Shows(PostKind::kCheck, content)) plan.check = {check, content};
  }

  void PlanProbe(Plan& plan) const {
    if (!policy_.repo.bisect) return;
    const std::optional<NextProbe>& probe = context_.assessor.ProbeFor(assessment_);
    if (!probe) return;
    const Snapshot& snapshot = context_.snapshot();
    const PostKey key = ProbeKey(snapshot, *probe);
    if (WasSent(posts_, key)) return;
    const RunsSpent spent = CountRunsSpent(posts_, now_);
    if (spent.count >= policy_.repo.bisect->runs_per_day) {
      plan.again = spent.falls_at;
      return;
    }
    plan.probe = WantRun(*policy_.repo.bisect, snapshot, key, probe->scenarios);
  }

  const ReportContext& context_;
  const Assessment assessment_;
  const Posts& posts_;
  const Policy& policy_;
  const Instant now_;
  const bool announceable_;
  const PostKey key_;
  const Post post_;  // Of the comment.
  const std::string body_;
  const PostContent content_;
};

}  // namespace

Plan PlanPull(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
              Instant now) {
  const StageTimer timer(Stage::kRender);
  const Snapshot& snapshot = context.snapshot();
  const PlacedPull& pull = *assessment.pull;
  const Post* post = FindPost(posts, {PostKind::kVerdict, pull.number});
  const bool commented = post != nullptr && post->MayExist();
  // Such a comment is kept right, whatever would speak against starting one.
  const bool followed = commented || (post != nullptr && post->Requested());
  const bool announceable = IsAnnounceable(assessment) && (followed || pull.merged_at >= policy.comment_since);
  if (snapshot.IsUnfetched(pull.number) || (post == nullptr && !announceable)) return {};

  const Time settles_at = SettlesAt(snapshot, assessment, policy.settle_seconds, SecondsOf(now));
  if (settles_at > SecondsOf(now)) return {.again = InstantOf(settles_at)};
  if (!followed && !TouchesCommentPaths(snapshot, pull)) return {};
  // On a line that may be out of date, a comment changes only for the worse.
  if (policy.mirror_behind && commented && !NeedsAlert(post->announced, assessment.verdict)) {
    return {.again = now + policy.poll_interval};
  }
  return PullPlanner(context, pull, posts, policy, now, announceable).Make();
}

}  // namespace nightjar
