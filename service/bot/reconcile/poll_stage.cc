#include "bot/reconcile/poll_stage.h"

#include <utility>

namespace nightjar {

bool PollStage::Run() {
  if (!merges_.Due(pass_.Now())) return false;
  const bool polled = pass_.Attempt("poll", merges_, [&] {
    poller_.Identify();
    identified_ = true;
    poller_.PollMerges();
  });
  if (!polled) {
    shut_out_ = shut_out_ || merges_.refused;
    return false;
  }
  // Apart, so that a forge that refuses this list does not slow down the search for merges.
  if (commands_.Due(pass_.Now())) {
    pass_.Attempt("poll commands", commands_,
                  [&] { IgnoringNotFound([&] { poller_.PollCommands(SecondsOf(pass_.Now())); }); });
  }
  if (expiry_.Due(pass_.Now())) pass_.Attempt("expire runs", expiry_, [&] { keeper_.Expire(SecondsOf(pass_.Now())); });
  merges_.not_before = pass_.NextPoll();
  pass_.repo.UpdateHealth([&](RepoHealth& health) { health.polled_at = SecondsOf(pass_.Now()); });
  // The forge may know a merge commit by now that it did not before.
  const auto facts = pass_.repo.facts.Current();
  incomplete_.insert(facts->unfetched.begin(), facts->unfetched.end());
  return std::exchange(shut_out_, false);
}

bool PollStage::CompletePulls() {
  if (incomplete_.empty() || !details_.Due(pass_.Now())) return false;
  int learnt = 0;
  if (pass_.Attempt("poll details", details_, [&] { poller_.Complete(incomplete_, learnt); })) incomplete_.clear();
  return learnt > 0;
}

void PollStage::ConfirmRuns() {
  if (!identified_ || merges_.failures > 0 || !confirmations_.Due(pass_.Now())) return;
  pass_.Attempt("confirm runs", confirmations_, [&] {
    if (keeper_.AskAboutOne(SecondsOf(pass_.Now()))) pass_.repo.Wake();
  });
}

}  // namespace nightjar
