#include "bot/publish/follow_ups.h"

#include <algorithm>

#include "report/posts/pull_posts.h"

namespace nightjar {
namespace {

// Plans a PR's follow-ups for one verdict. One is kFixed while its alarm stands, and kCurrent once it tells of the end.
class FollowUpPlanner {
 public:
  FollowUpPlanner(const ReportContext& context, const Assessment& assessment, const Posts& posts, Verdict verdict,
                  PullChange change)
      : context_(context), assessment_(assessment), posts_(posts), verdict_(verdict), change_(change) {
    while (posts.contains(Key(count_))) ++count_;
  }

  void PlanStanding(const Post& comment, Instant now, Plan& plan) const {
    const Post* last = count_ == 0 ? nullptr : &posts_.at(Key(count_ - 1));
    const bool news = NeedsAlert(comment.announced, verdict_);
    if (last != nullptr && !TellsOfEnd(*last)) {
      if (news || last->unsure) plan.follow_up = Alert(count_ - 1);
    } else if (news && comment.MayExist() && change_ == PullChange::kComment) {
      if (last != nullptr && ReturnsWithoutNews(*last, now)) {
        (plan.records[{PostKind::kVerdict, assessment_.pull->number}] = comment).announced = verdict_;
        return EditBack(plan);
      }
      // It is marked as owed before the edit, so that a crash between the two cannot lose it.
      plan.records[Key(count_)] = {};
      plan.follow_up = Alert(count_);
    } else if (!news && last != nullptr) {
      // The alarm came back before its end had been told in full, or a failure counter did.
      EditBack(plan);
    }
  }

  void PlanEnded(const Policy& policy, Plan& plan) const {
    ReportContext context = context_;
    context.alarm_withdrawn = IsWithdrawn(verdict_, assessment_);
    for (int64_t serial = 0; serial < count_; ++serial) {
      const Post& post = posts_.at(Key(serial));
      // Only the last is kept current. Those before it say how their own alarm ended.
      const bool history = serial + 1 < count_ && post.content.state == PostContent::State::kCurrent;
      const bool stands_with_comment = change_ != PullChange::kComment && post.settings_hash != policy.settings_hash &&
                                       post.content.state != PostContent::State::kUnknown;
      const bool up_to_date =
          change_ == PullChange::kNothing && post.content.state == PostContent::State::kCurrent && !post.unsure;
      if (!post.MayExist() || history || stands_with_comment || up_to_date) continue;
      WantedComment ended = Wanted(serial);
      ended.body = RenderEndedAlert(context, assessment_, ended.marker);
      ended.content = ContentOf(ended.body);
      ended.only_edit = true;
      if (post.Shows(ended.content)) continue;
      // One that is only unsure is not edited again, as each edit puts off the time when it is sure.
      if (post.content != ended.content) (plan.records[ended.key] = post).content = {};
      plan.corrections.push_back(std::move(ended));
    }
  }

 private:
  // Or is about to.
  static bool TellsOfEnd(const Post& post) {
    return post.content.state == PostContent::State::kCurrent ||
           (post.remote_id && post.content.state != PostContent::State::kFixed);
  }

  // True if the alarm is back within a day, and the PR's nightly has no newer results: someone undid a command, say.
  bool ReturnsWithoutNews(const Post& last, Instant now) const {
    const std::optional<Place> place = assessment_.adjacent->last_place;
    const Time arrival = place ? context_.snapshot().timeline().Find(*place)->received_at : 0;
    return last.posted_at >= std::max(arrival, SecondsOf(now) - kSecondsPerDay + 1);
  }

  void EditBack(Plan& plan) const {
    plan.corrections.push_back(Alert(count_ - 1));
    plan.corrections.back().only_edit = true;
  }

  PostKey Key(int64_t serial) const {
    return {.kind = verdict_ == Verdict::kFailure ? PostKind::kFailureAlert : PostKind::kRegressionAlert,
            .pr = assessment_.pull->number,
            .serial = serial};
  }

  WantedComment Wanted(int64_t serial) const {
    return {.key = Key(serial), .issue = assessment_.pull->number.value(), .marker = AlertMarker(verdict_, serial)};
  }

  WantedComment Alert(int64_t serial) const {
    WantedComment alert = Wanted(serial);
    alert.body = RenderAlert(context_, context_.assessor.Assess(*assessment_.pull, Detail::kFull), serial);
    alert.content = {PostContent::State::kFixed};
    alert.verdict = verdict_;
    return alert;
  }

  const ReportContext& context_;
  const Assessment& assessment_;
  const Posts& posts_;
  const Verdict verdict_;
  const PullChange change_;
  int64_t count_ = 0;
};

}  // namespace

std::optional<Verdict> LastAlarm(const Posts& posts, PrNumber pr) {
  const Post* comment = FindPost(posts, {PostKind::kVerdict, pr});
  const bool commented = comment != nullptr && comment->MayExist();
  if (!commented && !posts.contains({PostKind::kLabel, pr}) && !posts.contains({PostKind::kCheck, pr})) {
    return std::nullopt;
  }
  if (const Post* alarm = FindPost(posts, {PostKind::kAlarm, pr})) return alarm->announced;
  // Release 0.1 kept no such memory.
  return commented && comment->announced >= Verdict::kRegression ? comment->announced : std::nullopt;
}

bool IsWithdrawn(std::optional<Verdict> alarmed, const Assessment& assessment) {
  if (!alarmed || assessment.Loudness() >= alarmed) return false;
  return alarmed == Verdict::kFailure || assessment.LeadingRegression() == nullptr;
}

void PlanFollowUps(const ReportContext& context, const Assessment& assessment, const Posts& posts, const Policy& policy,
                   PullChange change, Instant now, Plan& plan) {
  const Post* comment = FindPost(posts, {PostKind::kVerdict, assessment.pull->number});
  if (comment == nullptr) return;
  for (const Verdict verdict : {Verdict::kRegression, Verdict::kFailure}) {
    const FollowUpPlanner planner(context, assessment, posts, verdict, change);
    const bool zero_again =
        verdict == Verdict::kFailure && assessment.zero_again != nullptr && !NeedsAlert(comment->announced, verdict);
    if (assessment.Loudness() < verdict || zero_again) {
      planner.PlanEnded(policy, plan);
    } else if (assessment.Loudness() == verdict && (comment->MayExist() || comment->Requested())) {
      planner.PlanStanding(*comment, now, plan);
    }
  }
}

}  // namespace nightjar
