// A PR's comment, follow-up, label, check and bisection.

#include <fmt/format.h>

#include <algorithm>

#include "bot/publish/follow_ups.h"
#include "bot/publish/plan.h"
#include "bot/publish/pool_edits.h"
#include "bot/publish/pull_texts.h"
#include "bot/publish/workflow_runs.h"
#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

constexpr std::chrono::minutes kWaitForWrites(5);

ReportContext RememberingAlarm(ReportContext context, std::optional<Verdict> alarmed, const Assessment& assessment) {
  context.alarm_withdrawn = assessment.pull->Merged() && !assessment.alarm && IsWithdrawn(alarmed, assessment);
  return context;
}

// Plans for a verdict that has settled.
class PullPlanner {
 public:
  PullPlanner(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
              Instant now, bool announceable)
      : assessment_(assessment),
        alarmed_(LastAlarm(posts, pr())),
        context_(RememberingAlarm(context, alarmed_, assessment_)),
        posts_(posts),
        policy_(policy),
        now_(now),
        announceable_(announceable),
        key_{PostKind::kVerdict, pr()},
        post_(posts.contains(key_) ? posts.at(key_) : Post()),
        texts_(context_, assessment_) {}

  Plan Make() && {
    Plan plan;
    const std::string evidence = ContentHash(DescribeEvidence(context_.snapshot(), assessment_));
    if (OnlySettingsChanged(evidence)) {
      // What the PR would get now becomes the mark that later changes are seen against.
      Post& kept = plan.records[key_] = post_;
      kept.content = CommentContent();
      kept.settings_hash = policy_.settings_hash;
      return plan;
    }
    FindChange(evidence, plan);
    RememberHeldEdit(posts_, pr(), now_, plan);
    RememberAlarm(plan);
    if (!plan.held_until) PlanComment(plan);
    if (!AwaitsRunOfPush()) PlanFollowUps(context_, assessment_, posts_, policy_, change_, now_, plan);
    if (!IsOpen() && MovesWithComment({PostKind::kLabel, pr()}, plan)) PlanLabel(plan);
    if (MovesWithComment(CheckKey(), plan)) PlanCheck(plan);
    if (policy_.repo.bisect) {
      PlanProbe(context_.snapshot(), context_.assessor.ProbeFor(assessment_), posts_, *policy_.repo.bisect, now_, plan);
    }
    const bool recorded = posts_.contains(key_) || plan.records.contains(key_) || plan.comment;
    if (recorded && post_.evidence_hash != evidence) plan.evidence = {key_, evidence};
    return plan;
  }

 private:
  PrNumber pr() const { return assessment_.pull->number; }
  bool IsOpen() const { return !assessment_.pull->Merged(); }
  // What was announced stands meanwhile, so that each push of a PR that is still slow does not notify anew.
  bool AwaitsRunOfPush() const { return IsOpen() && assessment_.isolated.stale; }
  Verdict Announced() const {
    return AwaitsRunOfPush() ? post_.announced.value_or(Verdict::kPending) : assessment_.Loudness();
  }
  PostKey CheckKey() const {
    return {.kind = PostKind::kCheck, .pr = pr(), .commit = IsOpen() ? assessment_.pull->head_commit : ""};
  }
  bool CommentChanges() const { return change_ == PullChange::kComment; }
  PostContent CommentContent() {
    return texts_.IsConclusionOf(post_.content) ? post_.content : texts_.CommentContent();
  }

  // A comment that shows the conclusion, or the text that would be written now, is left as it is.
  void FindChange(const std::string& evidence, Plan& plan) {
    if (post_.unsure) change_ = PullChange::kComment;
    if (texts_.IsConclusionOf(post_.content)) return;
    if (OnlyPoolChanged(evidence)) {
      // A verdict that hovers comes to rest on its worse side.
      if (!texts_.IsWorseThan(post_.content)) plan.held_until = PoolEditHeldUntil(posts_, pr(), now_);
      if (plan.held_until) return;
      CountPoolEdit(posts_, pr(), now_, plan);
    }
    if (!texts_.IsCommentOf(post_.content)) {
      change_ = PullChange::kComment;
      return;
    }
    change_ = std::max(change_, PullChange::kConclusion);
    // Noted, so that the text need not be rendered again to find that out.
    post_.content = texts_.CommentContent();
    plan.records[key_] = post_;
  }

  bool OnlyPoolChanged(const std::string& evidence) const {
    return !post_.unsure && post_.settings_hash == policy_.settings_hash && post_.evidence_hash == evidence &&
           texts_.IsFirmConclusionOf(post_.content);
  }

  // New rules or templates rewrite nothing by themselves. The exceptions are a failure that nobody has been told of,
  // and an alarm that is over. Release 0.1 kept no memory of its alarms, so an upgrade ends none.
  bool OnlySettingsChanged(const std::string& evidence) const {
    const bool settled = !post_.unsure && post_.content.state == PostContent::State::kCurrent;
    if (!settled || post_.settings_hash == policy_.settings_hash || post_.evidence_hash != evidence) return false;
    if (IsPoolEditOwed(posts_, pr())) return false;
    const std::optional<Verdict> shown = post_.MayExist() ? post_.announced : alarmed_;
    const bool red = posts_.contains({PostKind::kAlarm, pr()}) && shown >= Verdict::kRegression;
    if (red && (assessment_.Loudness() < shown || assessment_.zero_again != nullptr)) return false;
    return assessment_.verdict != Verdict::kFailure || (post_.MayExist() && post_.announced == Verdict::kFailure);
  }

  // False for a label or check that stays as long as the comment beside it does: one that earlier settings made, or
  // whose comment's edit is held back.
  bool MovesWithComment(const PostKey& key, Plan& plan) const {
    const Post* post = FindPost(posts_, key);
    if (post == nullptr || post->content.state != PostContent::State::kCurrent) return true;
    if (post->settings_hash == policy_.settings_hash) return !plan.held_until;
    // Noted before the comment is edited, so that a crash between the two cannot leave it standing.
    if (CommentChanges()) (plan.records[key] = *post).settings_hash = policy_.settings_hash;
    return CommentChanges();
  }

  void RememberAlarm(Plan& plan) const {
    std::optional<Verdict> last = assessment_.alarm && CommentChanges() ? assessment_.verdict : alarmed_;
    // One that ended before the merge was mended, not withdrawn.
    if (IsOpen() && !assessment_.alarm) last.reset();
    const Post* known = FindPost(posts_, {PostKind::kAlarm, pr()});
    if (last != (known == nullptr ? std::nullopt : known->announced)) {
      plan.records[{PostKind::kAlarm, pr()}] = {.announced = last};
    }
  }

  bool IsEarned() const {
    if (post_.Requested()) return true;
    if (!announceable_) return false;
    if (IsOpen() && WasRunAskedFor(posts_, *assessment_.pull)) return true;
    return assessment_.Loudness() >= policy_.repo.comment_on && (!IsOpen() || IsNewsBeforeMerge(assessment_));
  }

  void PlanComment(Plan& plan) {
    // Once bad news has been taken back, the next is news again. The outbox notes that even if the text is the same.
    if (!CommentChanges() && post_.announced <= Announced()) {
      if (post_.settings_hash != policy_.settings_hash) {
        (plan.records[key_] = post_).settings_hash = policy_.settings_hash;
      }
      return;
    }
    const bool earned = IsEarned();
    if (!earned && !post_.MayExist()) {
      plan.records[key_] = {.content = CommentContent(),
                            .settings_hash = policy_.settings_hash,
                            .posted_at = SecondsOf(now_),
                            .evidence_hash = post_.evidence_hash};
      return;
    }
    const bool first = !post_.MayExist() && !post_.Requested();
    // A nightly that is still to come may clear the PR or alarm it, and one notification is enough for either.
    if (first && !IsOpen() && !assessment_.alarm && !assessment_.final) return;
    plan.comment = {.key = key_,
                    .issue = pr().value(),
                    .marker = std::string(kVerdictMarker),
                    .body = texts_.Comment(),
                    .content = CommentContent(),
                    .verdict = Announced(),
                    .only_edit = !earned};
    if (first && assessment_.adjacent->last_place) {
      plan.comment->news_since = context_.snapshot().timeline().Find(*assessment_.adjacent->last_place)->received_at;
    }
  }

  // A label or check is set once the verdict may be announced, and is kept right from then on.
  bool IsDue(const PostKey& key) const { return announceable_ || posts_.contains(key); }

  bool Shows(PostKind kind, const PostContent& content) const {
    const Post* post = FindPost(posts_, {kind, pr()});
    return post != nullptr && post->Shows(content);
  }

  void PlanLabel(Plan& plan) const {
    if (!policy_.repo.label || !IsDue({PostKind::kLabel, pr()})) return;
    const std::string label = announceable_ ? LabelOf(policy_.repo, assessment_, alarmed_.has_value()) : "";
    if (!Shows(PostKind::kLabel, ContentOf(label))) {
      plan.label = {pr(), label, AllLabels(policy_.repo), ContentOf(label),
                    announceable_ ? LabelOf(policy_.repo, assessment_, false) : ""};
    }
  }

  void PlanCheck(Plan& plan) {
    const PostKey key = CheckKey();
    const std::string commit = assessment_.pull->Mapped() ? assessment_.pull->location.commit->id : key.commit;
    if (!policy_.repo.check || commit.empty() || !IsDue(key)) return;
    Post post = posts_.contains(key) ? posts_.at(key) : Post();
    if (!plan.comment && post.settings_hash == policy_.settings_hash && texts_.IsConclusionOf(post.content)) return;

    const std::string title = texts_.Headline();
    // A forge keeps only so many statuses of a commit, so one is not sent again for text that it does not show.
    const std::string text = fmt::format("{}{}{}", assessment_.alarm ? "alarm " : "", title,
                                         policy_.checks_have_summary ? TextHashOf(CommentContent()) : "");
    const PostContent content = texts_.ContentFor(text);
    const bool shown = TextHashOf(post.content) == TextHashOf(content);
    // One that is owed is marked so before the comment is edited, so that a crash between the two cannot lose it.
    post.content = shown ? content : PostContent();
    post.settings_hash = policy_.settings_hash;
    if (posts_.contains(key) && post != posts_.at(key)) plan.records[key] = post;
    if (shown) return;
    plan.check = {key,
                  {commit, pr(), ConclusionOf(assessment_), title, texts_.Comment().substr(kVerdictMarker.size()),
                   context_.links.PullPage(pr())},
                  content};
  }

  const Assessment& assessment_;
  const std::optional<Verdict> alarmed_;  // Before this plan.
  const ReportContext context_;
  const Posts& posts_;
  const Policy& policy_;
  const Instant now_;
  const bool announceable_;
  const PostKey key_;
  Post post_;  // Of the comment.
  PullTexts texts_;
  PullChange change_ = PullChange::kNothing;
};

}  // namespace

Plan PlanPull(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
              Instant now) {
  const Snapshot& snapshot = context.snapshot();
  const PlacedPull& pull = *assessment.pull;
  const Post* post = FindPost(posts, {PostKind::kVerdict, pull.number});
  const bool commented = post != nullptr && post->MayExist();
  // Such a comment is kept right, whatever would speak against starting one.
  const bool followed = commented || (post != nullptr && post->Requested());
  const bool announceable = IsAnnounceable(assessment) && (followed || IsSince(assessment, policy.comment_since));
  if (snapshot.IsUnfetched(pull.number) || (post == nullptr && !announceable)) return {};

  const Time settles_at = SettlesAt(snapshot, assessment, policy, SecondsOf(now));
  if (settles_at > SecondsOf(now)) return {.again = InstantOf(settles_at)};
  if (!followed && !TouchesCommentPaths(snapshot, pull)) return {};
  // On a line that may be out of date, a comment changes only for the worse.
  if (policy.mirror_behind && commented && !NeedsAlert(post->announced, assessment.Loudness())) {
    return {.again = now + policy.poll_interval};
  }
  Plan plan = PullPlanner(context, assessment, posts, policy, now, announceable).Make();
  const bool pressing = assessment.alarm || LastAlarm(posts, pull.number) || (post != nullptr && post->Requested());
  if (policy.short_of_writes && !pressing && plan.Sends()) return {.again = now + kWaitForWrites};
  return plan;
}

}  // namespace nightjar
