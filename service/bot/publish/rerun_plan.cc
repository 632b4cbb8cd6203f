// The reruns that settle a branch's unconfirmed findings.

#include <algorithm>

#include "bot/publish/plan.h"
#include "bot/publish/workflow_runs.h"

namespace nightjar {
namespace {

// A finding is history once its last results are this old, or this many nightlies of any kind have followed.
constexpr Time kRerunWithinSeconds = 2 * kSecondsPerDay;
constexpr int kRerunWithinNightlies = 16;
// One run in this many of the budget is never spent on a rerun.
constexpr int kRunsForOneKeptBack = 3;

class RerunPlanner {
 public:
  RerunPlanner(Assessor& assessor, const Posts& posts, const Policy& policy, Instant now)
      : assessor_(assessor),
        snapshot_(assessor.snapshot()),
        posts_(posts),
        policy_(policy),
        bisect_(*policy.repo.bisect),
        now_(now),
        spent_(CountRunsSpent(posts, now)) {}

  Plan Make() && {
    const Timeline& timeline = snapshot_.timeline();
    const NightlyIndex oldest = std::max(NightlyIndex(1), timeline.End() - kRerunWithinNightlies);
    for (NightlyIndex index = timeline.End() - 1; index >= oldest; --index) PlanNightly(index);
    return std::move(plan_);
  }

 private:
  void WaitUntil(Instant then) { plan_.again = std::min(then, plan_.again.value_or(then)); }

  void PlanNightly(NightlyIndex index) {
    const Nightly& nightly = snapshot_.timeline().At(index);
    if (nightly.IsInherited()) return;
    // Imported history has no time of arrival.
    if (nightly.time < policy_.comment_since || nightly.received_at + kRerunWithinSeconds < SecondsOf(now_)) return;
    // A window is rerun once, so every shard must have had its say on the scenarios.
    const Time settles_at = SettlesAt(snapshot_, nightly, policy_, SecondsOf(now_));
    if (settles_at > SecondsOf(now_)) return WaitUntil(InstantOf(settles_at));
    const auto adjacent = assessor_.ForGap(index, Detail::kSummary);
    for (const WindowRerun& rerun : SuggestReruns(snapshot_, *adjacent)) {
      if (rerun.post == nightly.place && !IsSettled(rerun, index)) PlanRerun(rerun, index);
    }
  }

  // True if the window has regressions, and each has ended or has had its culprit named by a person or a revert.
  bool IsSettled(const WindowRerun& rerun, NightlyIndex gap) {
    bool any = false;
    for (const auto& regression : assessor_.RegressionsAt(gap)) {
      const auto in_window = [&](const Row& row) { return row.pre_place == rerun.pre && row.post_place == rerun.post; };
      if (std::ranges::none_of(regression->all_rows, in_window)) continue;
      const bool named = regression->named_by == NamedBy::kPerson || regression->named_by == NamedBy::kRevert;
      if (regression->state == TriageState::kOpen && !named) return false;
      any = true;
    }
    return any;
  }

  void PlanRerun(const WindowRerun& rerun, NightlyIndex gap) {
    std::vector<PostKey> unsent = {RerunKey(snapshot_, rerun, rerun.pre), RerunKey(snapshot_, rerun, rerun.post)};
    std::erase_if(unsent, [&](const PostKey& key) { return WasSent(posts_, key); });
    // One that was cut off half way has been paid for.
    if (std::ssize(unsent) == kRunsOfRerun) {
      const int most_spent = bisect_.runs_per_day - kRunsOfRerun - KeptForBisection(gap);
      if (spent_.count > most_spent) {
        // Waiting is of no use where even a whole day's budget is too small.
        if (most_spent >= 0) WaitUntil(*spent_.falls_at);
        return;
      }
      spent_.count += kRunsOfRerun;
      if (!spent_.falls_at) spent_.falls_at = now_ + std::chrono::seconds(kSecondsPerDay + 1);
    }
    for (const PostKey& key : unsent) plan_.reruns.push_back(WantRun(bisect_, snapshot_, key, rerun.scenarios));
  }

  // A share of the budget, or what the search of this very window still needs.
  int KeptForBisection(NightlyIndex gap) const {
    const int share = bisect_.runs_per_day / kRunsForOneKeptBack;
    const std::optional<NextProbe> probe =
        SuggestProbe(snapshot_, assessor_.ForGap(gap, Detail::kSummary)->flagged, assessor_.RegressionsAt(gap));
    if (!probe) return share;
    return std::max(share, probe->most_runs - (WasSent(posts_, ProbeKey(snapshot_, *probe)) ? 1 : 0));
  }

  Assessor& assessor_;
  const Snapshot& snapshot_;
  const Posts& posts_;
  const Policy& policy_;
  const BisectConfig& bisect_;
  const Instant now_;
  RunsSpent spent_;
  Plan plan_;
};

}  // namespace

Plan PlanReruns(Assessor& assessor, const Posts& posts, const Policy& policy, Instant now) {
  return policy.repo.bisect ? RerunPlanner(assessor, posts, policy, now).Make() : Plan();
}

}  // namespace nightjar
