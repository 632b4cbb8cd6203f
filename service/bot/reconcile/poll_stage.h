#pragma once

#include <set>

#include "bot/facts/poller.h"
#include "bot/facts/pr_run_keeper.h"
#include "bot/reconcile/pass.h"

namespace nightjar {

// Asks the forge, each poll interval, for the PRs and commands whose webhooks were lost.
class PollStage {
 public:
  PollStage(Pass& pass, Forge& forge) : pass_(pass), poller_(pass.repo, forge), keeper_(pass.repo, forge) {}

  // True if the repository is within reach again after the forge refused all access, as with a suspended App.
  bool Run();
  Instant NextDue() const { return merges_.not_before; }

  // Until the forge has been asked, the name might be another repository's.
  bool Identified() const { return identified_; }

  // For a PR that lacks its merge commit or its number of commits.
  void AskAbout(PrNumber pr) { incomplete_.insert(pr); }
  // Asks about those. True if something was learnt.
  bool CompletePulls();
  // Asks about a PR that an untrusted run names. It comes last in a pass, as posts matter more.
  void ConfirmRuns();

 private:
  Pass& pass_;
  Poller poller_;
  PrRunKeeper keeper_;
  Backoff merges_, commands_, details_, confirmations_, expiry_;
  bool identified_ = false;
  bool shut_out_ = false;  // A poll has been refused since the last that passed.
  std::set<PrNumber> incomplete_;
};

}  // namespace nightjar
