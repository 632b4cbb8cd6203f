#include "bot/reconcile/fetch_stage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nightjar {
namespace {

// A burst of webhooks shares one fetch.
constexpr std::chrono::milliseconds kLeastFetchInterval(250);
// A fetch is made this often even if no branch has moved, to learn of tags that have.
constexpr std::chrono::hours kLongestFetchInterval(1);

}  // namespace

void FetchStage::Run() {
  WatchedRepo& repo = pass_.repo;
  const int64_t requests = repo.FetchesAsked();
  std::shared_ptr<const RepoSnapshot> facts;
  if (!pass_.AttemptStore([&] { facts = repo.facts.Latest(); })) return;
  wanted_ = mirror_.WantsHeads(*facts) || wanted_ || facts->wants_fetch || requests > requests_served_;
  if (!wanted_ && pass_.Now() >= next_routine_) {
    wanted_ = pass_.Now() >= last_fetch_ + kLongestFetchInterval || !mirror_.IsCurrent();
    if (!wanted_) return NoteMirrorCurrent();
  }
  if (!wanted_ || !backoff_.Due(pass_.Now())) return;
  const bool fetched = pass_.Attempt("fetch", backoff_, [&] { Fetch(facts->cursor.seq); });
  requests_served_ = requests;
  repo.FetchesDone(requests);
  if (!fetched) return;
  wanted_ = false;
  last_fetch_ = pass_.Now();
  backoff_.not_before = pass_.Now() + kLeastFetchInterval;
}

void FetchStage::Fetch(int64_t seq) {
  mirror_.Fetch(SecondsOf(pass_.Now()));
  const std::vector<std::string> absent = mirror_.Map(seq);
  pass_.repo.UpdateHealth([&](RepoHealth& health) {
    health.loaded = true;
    health.errors.erase("map");
    if (!absent.empty()) health.errors["map"] = fmt::format("the repository has no branch {}", fmt::join(absent, ", "));
  });
  NoteMirrorCurrent();
}

void FetchStage::NoteMirrorCurrent() {
  pass_.repo.UpdateHealth([&](RepoHealth& health) { health.fetched_at = SecondsOf(pass_.Now()); });
  next_routine_ = pass_.NextPoll();
}

}  // namespace nightjar
