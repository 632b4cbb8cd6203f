// A PR's comment, follow-up, label, check and bisection.

#include <fmt/format.h>

#include "base/stages.h"
#include "bot/publish/conclusions.h"
#include "bot/publish/follow_ups.h"
#include "bot/publish/plan.h"
#include "bot/publish/workflow_runs.h"
#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

// Two hashes, of the conclusion and of the text. A comment that shows either is left as it is.
PostContent ContentOfComment(const Post& post, const std::string& conclusion, const std::string& body, bool alarm) {
  const std::string of_conclusion = ContentHash(conclusion);
  // A user's template may read the same with and without an alarm, which is news all the same.
  const std::string of_body = ContentHash(alarm ? "alarm " + body : body);
  const std::string& shown = post.content.fingerprint;
  if (shown.starts_with(of_conclusion) || shown.ends_with(of_body)) return post.content;
  return {PostContent::State::kCurrent, of_conclusion + of_body};
}

ReportContext RememberingAlarm(ReportContext context, std::optional<Verdict> alarmed, const Assessment& assessment) {
  context.alarm_withdrawn = !assessment.alarm && IsWithdrawn(alarmed, assessment);
  return context;
}

// Plans for a verdict that has settled.
class PullPlanner {
 public:
  PullPlanner(const ReportContext& context, const PlacedPull& pull, const Posts& posts, const Policy& policy,
              Instant now, bool announceable)
      : assessment_(context.assessor.Assess(pull, Detail::kFull)),
        alarmed_(LastAlarm(posts, pull.number)),
        context_(RememberingAlarm(context, alarmed_, assessment_)),
        posts_(posts),
        policy_(policy),
        now_(now),
        announceable_(announceable),
        key_{PostKind::kVerdict, pull.number},
        post_(posts.contains(key_) ? posts.at(key_) : Post()),
        body_(RenderComment(context_, assessment_)),
        content_(ContentOfComment(post_, DescribeConclusion(context_, assessment_), body_, assessment_.alarm)) {}

  Plan Make() const {
    Plan plan;
    const std::string evidence = ContentHash(DescribeEvidence(context_.snapshot(), assessment_));
    if (OnlySettingsChanged(evidence)) {
      // What the PR would get now becomes the mark that later changes are seen against.
      Post& kept = plan.records[key_] = post_;
      kept.content = content_;
      kept.settings_hash = policy_.settings_hash;
      return plan;
    }
    RememberAlarm(plan);
    PlanComment(plan);
    PlanFollowUps(context_, assessment_, posts_, policy_, CommentChanges(), now_, plan);
    if (MovesWithComment(PostKind::kLabel, plan)) PlanLabel(plan);
    if (MovesWithComment(PostKind::kCheck, plan)) PlanCheck(plan);
    if (policy_.repo.bisect) {
      PlanProbe(context_.snapshot(), context_.assessor.ProbeFor(assessment_), posts_, *policy_.repo.bisect, now_, plan);
    }
    if (post_.evidence_hash != evidence) plan.evidence = {key_, evidence};
    return plan;
  }

 private:
  PrNumber pr() const { return assessment_.pull->number; }
  bool CommentChanges() const { return !post_.Shows(content_); }

  // New rules or templates rewrite nothing by themselves. The exceptions are a failure that nobody has been told of,
  // and an alarm that is over. Release 0.1 kept no memory of its alarms, so an upgrade ends none.
  bool OnlySettingsChanged(const std::string& evidence) const {
    const bool settled = !post_.unsure && post_.content.state == PostContent::State::kCurrent;
    if (!settled || post_.settings_hash == policy_.settings_hash || post_.evidence_hash != evidence) return false;
    const std::optional<Verdict> shown = post_.MayExist() ? post_.announced : alarmed_;
    const bool red = posts_.contains({PostKind::kAlarm, pr()}) && shown >= Verdict::kRegression;
    if (red && (assessment_.Loudness() < shown || assessment_.zero_again != nullptr)) return false;
    return assessment_.verdict != Verdict::kFailure || (post_.MayExist() && post_.announced == Verdict::kFailure);
  }

  // False for a label or check that earlier settings made, for as long as the comment beside it is left as it was.
  bool MovesWithComment(PostKind kind, Plan& plan) const {
    const Post* post = FindPost(posts_, {kind, pr()});
    if (post == nullptr || post->content.state != PostContent::State::kCurrent ||
        post->settings_hash == policy_.settings_hash) {
      return true;
    }
    // Noted before the comment is edited, so that a crash between the two cannot leave it standing.
    if (CommentChanges()) (plan.records[{kind, pr()}] = *post).settings_hash = policy_.settings_hash;
    return CommentChanges();
  }

  void RememberAlarm(Plan& plan) const {
    const std::optional<Verdict> last = assessment_.alarm && CommentChanges() ? assessment_.verdict : alarmed_;
    const Post* known = FindPost(posts_, {PostKind::kAlarm, pr()});
    if (last != (known == nullptr ? std::nullopt : known->announced)) {
      plan.records[{PostKind::kAlarm, pr()}] = {.announced = last};
    }
  }

  void PlanComment(Plan& plan) const {
    // Once bad news has been taken back, the next is news again. The outbox notes that even if the text is the same.
    if (!CommentChanges() && post_.announced <= assessment_.Loudness()) {
      if (post_.settings_hash != policy_.settings_hash) {
        (plan.records[key_] = post_).settings_hash = policy_.settings_hash;
      }
      return;
    }
    const bool earned = post_.Requested() || (announceable_ && assessment_.Loudness() >= policy_.repo.comment_on);
    if (!earned && !post_.MayExist()) {
      plan.records[key_] = {.content = content_,
                            .settings_hash = policy_.settings_hash,
                            .posted_at = SecondsOf(now_),
                            .evidence_hash = post_.evidence_hash};
      return;
    }
    const bool first = !post_.MayExist() && !post_.Requested();
    // A nightly that is still to come may clear the PR or alarm it, and one notification is enough for either.
    if (first && !assessment_.alarm && !assessment_.final) return;
    plan.comment = {.key = key_,
                    .issue = pr().value(),
                    .marker = std::string(kVerdictMarker),
                    .body = body_,
                    .content = content_,
                    .verdict = assessment_.Loudness(),
                    .only_edit = !earned};
    if (first && assessment_.adjacent->last_place) {
      plan.comment->news_since = context_.snapshot().timeline().Find(*assessment_.adjacent->last_place)->received_at;
    }
  }

  // A label or check is set once the verdict may be announced, and is kept right from then on.
  bool IsDue(PostKind kind) const { return announceable_ || posts_.contains({kind, pr()}); }

  bool Shows(PostKind kind, const PostContent& content) const {
    const Post* post = FindPost(posts_, {kind, pr()});
    return post != nullptr && post->Shows(content);
  }

  void PlanLabel(Plan& plan) const {
    if (!policy_.repo.label || !IsDue(PostKind::kLabel)) return;
    const std::string label = announceable_ ? LabelOf(policy_.repo, assessment_, alarmed_.has_value()) : "";
    if (!Shows(PostKind::kLabel, ContentOf(label))) {
      plan.label = {pr(), label, AllLabels(policy_.repo), ContentOf(label),
                    announceable_ ? LabelOf(policy_.repo, assessment_, false) : ""};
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
    const PostContent content = ContentOf(fmt::format("{}{}{}", assessment_.alarm ? "alarm " : "", check.title,
                                                      policy_.checks_have_summary ? content_.fingerprint : ""));
    if (!Shows(PostKind::kCheck, content)) plan.check = {check, content};
  }

  const Assessment assessment_;
  const std::optional<Verdict> alarmed_;  // Before this plan.
  const ReportContext context_;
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
  if (policy.mirror_behind && commented && !NeedsAlert(post->announced, assessment.Loudness())) {
    return {.again = now + policy.poll_interval};
  }
  return PullPlanner(context, pull, posts, policy, now, announceable).Make();
}

}  // namespace nightjar
