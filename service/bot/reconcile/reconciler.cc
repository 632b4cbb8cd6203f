#include "bot/reconcile/reconciler.h"

#include <algorithm>

#include "bot/reconcile/perf_recorder.h"

namespace nightjar {

Reconciler::Reconciler(WatchedRepo& repo, Outlets outlets, PassHost host)
    : pass_(repo, std::move(host)),
      outlets_(std::move(outlets)),
      poll_(pass_, *outlets_.forge),
      fetch_(pass_, *outlets_.forge),
      publish_(pass_, outlets_, poll_),
      warehouse_(pass_) {}

Instant Reconciler::Reconcile(Instant now) {
  pass_.Begin(now);
  NIGHTJAR_PERF(const PerfRecorder::Pass recorded(*pass_.perf));
  if (!LoadFacts()) return pass_.store_backoff.not_before;
  TakeLead();
  NIGHTJAR_PERF(if (!leading_) pass_.perf->Stop(Stage::kPoll, StopReason::kNotLeader));
  NIGHTJAR_PERF(if (!leading_) pass_.perf->Stop(Stage::kPublish, StopReason::kNotLeader));
  if (leading_) {
    const bool back_in_reach = poll_.Run();
    // While the whole repository was out of reach, every post was refused too.
    if (back_in_reach) publish_.RetryGivenUp();
    warehouse_.Run();
  }
  // Every replica answers questions, so every replica fetches.
  fetch_.Run();
  if (leading_ && !fetch_.MirrorLost()) Publish();
  if (leading_) poll_.ConfirmRuns();
  publish_.Report(leading_, fetch_.Failing());
  return NextDue();
}

bool Reconciler::LoadFacts() {
  const auto load = [&] {
    if (!loaded_) fetch_.MapMirror();
    pass_.repo.facts.Latest();
    loaded_ = true;
  };
  if (!pass_.store_backoff.Due(pass_.Began()) || !pass_.AttemptStore(load)) return false;
  pass_.repo.UpdateHealth([&](RepoHealth& health) { health.loaded = !fetch_.MirrorLost(); });
  return true;
}

void Reconciler::TakeLead() {
  if (leading_ && outlets_.log->StillLeads()) return;
  leading_ = outlets_.log->TakeLead();
  publish_.StartOver();
  if (leading_) fetch_.Want();
}

void Reconciler::Publish() {
  const FactsCursor cursor = pass_.repo.facts.Current()->cursor;
  if (!pass_.AttemptStore([&] { publish_.QueueChanges(); })) return;
  queued_ = cursor;
  if (!MayPublish()) return;
  // What was just learnt of a PR changes the verdicts, and so may a fetch that is about to happen.
  const bool learnt = poll_.CompletePulls();
  if (learnt) pass_.repo.Wake();
  if (learnt || fetch_.Imminent()) {
    NIGHTJAR_PERF(pass_.perf->Stop(Stage::kPublish, StopReason::kAwaitingFacts));
    return;
  }
  publish_.Run(fetch_.Failing());
}

Instant Reconciler::WorkDue() const {
  if (pass_.store_backoff.failures > 0) return pass_.store_backoff.not_before;
  if (!poll_.Identified()) return poll_.NextDue();
  if (fetch_.Imminent() || (fetch_.Failing() && fetch_.MirrorLost())) return fetch_.NextDue();
  const bool unseen = pass_.repo.shared.store.LatestCursor(pass_.repo.id) != queued_ || publish_.HasUnqueuedWork();
  return unseen ? pass_.Now() : std::min(publish_.NextDue(), poll_.NextDue());
}

Instant Reconciler::NextDue() const {
  // Other processes write to the store too, and cannot wake us.
  constexpr std::chrono::seconds kLongestSleep(1);
  Instant next = std::min<Instant>(pass_.Now() + kLongestSleep, fetch_.NextDue());
  if (leading_) next = std::min({next, poll_.NextDue(), warehouse_.NextDue()});
  if (leading_ && MayPublish()) next = std::min(next, publish_.NextDue());
  return next;
}

}  // namespace nightjar
