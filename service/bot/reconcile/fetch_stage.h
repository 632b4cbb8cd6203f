#pragma once

#include "bot/facts/mirror_keeper.h"
#include "bot/reconcile/pass.h"

namespace nightjar {

// Fetches when a fact names an unknown commit, when a request asks, and each poll interval if a branch has moved.
class FetchStage {
 public:
  FetchStage(Pass& pass, Forge& forge) : pass_(pass), mirror_(pass.repo, forge) {}

  // Reads the mirror as it is, before the first fetch.
  void MapMirror() { mirror_.Map(std::nullopt); }
  bool MirrorLost() const { return mirror_.Lost(); }

  void Run();
  Instant NextDue() const { return std::max(backoff_.not_before, wanted_ ? Instant() : next_routine_); }

  void Want() { wanted_ = true; }
  bool Failing() const { return backoff_.failures > 0; }
  // A fetch is about to happen, and may change the verdicts.
  bool Imminent() const { return wanted_ && !Failing(); }

 private:
  void Fetch(int64_t seq);
  void NoteMirrorCurrent();

  Pass& pass_;
  MirrorKeeper mirror_;
  Backoff backoff_;
  bool wanted_ = true;
  int64_t requests_served_ = 0;
  Instant last_fetch_, next_routine_;
};

}  // namespace nightjar
