#pragma once

// bot/reconcile: when things are done. Each repository has one Reconciler on a thread of its own, which Service starts.
// It is level-triggered: a pass polls, imports and fetches as each falls due, queues a job for every post that changed
// facts may have outdated, and runs the queue. It keeps nothing that a restart cannot work out again.

#include "bot/publish/outlets.h"
#include "bot/reconcile/fetch_stage.h"
#include "bot/reconcile/poll_stage.h"
#include "bot/reconcile/publish_stage.h"
#include "bot/reconcile/warehouse_stage.h"

namespace nightjar {

// One thread at a time.
class Reconciler {
 public:
  Reconciler(WatchedRepo& repo, Outlets outlets, PassHost host = {});

  // One pass: does what is due, for a few seconds at most. Returns when the next is due. Never throws.
  Instant Reconcile(Instant now);

  // For a caller that ends when the work does: when the next pass has something to do, routine polls apart.
  Instant WorkDue() const;

 private:
  bool LoadFacts();
  void TakeLead();
  void Publish();
  bool MayPublish() const { return poll_.Identified() && !warehouse_.HoldsPosts(); }
  Instant NextDue() const;

  Pass pass_;
  Outlets outlets_;
  PollStage poll_;
  FetchStage fetch_;
  PublishStage publish_;
  WarehouseStage warehouse_;
  FactsCursor queued_;  // The facts whose changes were last queued.
  bool loaded_ = false;
  bool leading_ = false;
};

}  // namespace nightjar
