#include "bot/reconcile/reconciler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <functional>
#include <utility>

#include "base/log.h"
#include "base/stages.h"
#include "bot/reconcile/perf_recorder.h"

namespace nightjar {
namespace {

using namespace std::chrono_literals;

// Other processes write to the store too, and cannot wake us.
constexpr auto kLongestSleep = 1s;
// A burst of webhooks shares one fetch.
constexpr auto kLeastFetchInterval = 250ms;
// A fetch is made this often even if no branch has moved, to learn of tags that have.
constexpr auto kLongestFetchInterval = 1h;

// How long the other side asked us to wait.
std::chrono::milliseconds WaitAskedBy(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const ForgeError*>(&error)) return refusal->wait;
  if (const auto* quota = dynamic_cast<const WarehouseQuotaError*>(&error)) return quota->wait;
  return 0ms;
}

}  // namespace

Reconciler::Reconciler(WatchedRepo& repo, PassHost host)
    : repo_(repo),
      host_(std::move(host)),
      forge_(repo.shared.forge, repo.Stored().current_name),
      lease_(repo.shared.config.database, repo.id),
      poller_(repo, forge_),
      mirror_(repo, forge_),
      outbox_(repo, forge_, lease_),
      pulls_(repo, forge_, outbox_),
      nightlies_(repo, outbox_) {
  if (repo.config.warehouse) warehouse_ = std::make_unique<WarehouseSource>(repo, *repo.config.warehouse);
  NIGHTJAR_PERF(perf_ = std::make_shared<PerfRecorder>(host_));
}

Instant Reconciler::Clock() const {
  return began_ + std::chrono::floor<std::chrono::milliseconds>(host_.clock() - host_began_);
}

bool Reconciler::Attempt(const char* stage, Backoff& backoff, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const ForgeError*>(&error);
    backoff.Fail(Clock(), repo_.shared.config.poll_interval, WaitAskedBy(error));
    backoff.refused = refusal != nullptr && !refusal->IsOutage();
    if (repo_.Stopping()) return false;
    Log(LogLevel::kWarning, "stage failed",
        {{"repo", repo_.config.name}, {"stage", stage}, {"error", error.what()}, {"tries", backoff.failures}});
    repo_.UpdateHealth([&](RepoHealth& health) { health.errors[stage] = Redact(error.what()); });
    return false;
  }
  if (std::exchange(backoff.failures, 0) > 0) {
    repo_.UpdateHealth([&](RepoHealth& health) { health.errors.erase(stage); });
  }
  return true;
}

Instant Reconciler::Reconcile(Instant now) {
  began_ = now;
  host_began_ = host_.clock();
  NIGHTJAR_PERF(const PerfRecorder::Pass pass(*perf_));
  const auto sync = [&] {
    if (!synced_) mirror_.Map(std::nullopt);
    repo_.facts.With([](RepoFacts& facts) { facts.Sync(); });
    synced_ = true;
  };
  if (!store_.Due(now) || !Attempt("store", store_, sync)) return store_.not_before;
  repo_.UpdateHealth([&](RepoHealth& health) { health.loaded = !mirror_.Lost(); });
  TakeLease();
  NIGHTJAR_PERF(if (!leading_) perf_->Stop(Stage::kPoll, StopReason::kNotLeader));
  NIGHTJAR_PERF(if (!leading_) perf_->Stop(Stage::kPublish, StopReason::kNotLeader));
  if (leading_) Poll();
  if (leading_ && warehouse_) PollWarehouse();
  Fetch();
  if (leading_ && !mirror_.Lost() && Attempt("store", store_, [&] { QueueChanges(); }) && identified_) Publish();
  ReportQueue();
  return NextDue();
}

void Reconciler::TakeLease() {
  const bool kept = leading_ && (repo_.shared.dry_run || lease_.Held());
  leading_ = kept || repo_.shared.dry_run || lease_.Acquire();
  if (kept) return;
  jobs_.clear();
  commented_.reset();
  if (!leading_) return;
  // Whoever published before may have left anything undone.
  outbox_.refusals().Forget();
  repo_.facts.With([](RepoFacts& facts) { facts.MarkAllChanged(); });
  fetch_wanted_ = true;
}

void Reconciler::Poll() {
  if (!poll_.Due(Clock())) return;
  const bool polled = Attempt("poll", poll_, [&] {
    poller_.Identify();
    // Until now the name might have been another repository's.
    identified_ = true;
    poller_.PollMerges();
  });
  if (!polled) {
    shut_out_ = shut_out_ || poll_.refused;
    return;
  }
  // While the whole repository was out of reach, as with a suspended App, every post was refused too.
  if (std::exchange(shut_out_, false)) outbox_.RetryGivenUp();
  // Apart, so that a forge that refuses this list does not slow down the search for merges.
  if (commands_poll_.Due(Clock())) {
    Attempt("poll commands", commands_poll_,
            [&] { IgnoringNotFound([&] { poller_.PollCommands(SecondsOf(Clock())); }); });
  }
  poll_.not_before = Clock() + repo_.shared.config.poll_interval;
  repo_.UpdateHealth([&](RepoHealth& health) { health.polled_at = SecondsOf(Clock()); });
  // The forge may know a merge commit by now that it did not before.
  repo_.facts.With([&](RepoFacts& facts) {
    for (const auto& [number, pull] : facts.Unfetched()) to_complete_.insert(number);
  });
}

void Reconciler::PollWarehouse() {
  if (warehouse_->Answered()) {
    Attempt("warehouse", import_, [&] {
      if (!warehouse_->StoreAnswer(SecondsOf(Clock()))) {
        import_.not_before = Clock() + repo_.shared.config.poll_interval;
      }
    });
  }
  if (!import_.Due(Clock()) || repo_.Stopping()) return;
  Attempt("store", store_, [&] { warehouse_->Ask(SecondsOf(Clock())); });
}

void Reconciler::Fetch() {
  int64_t seq = 0;
  const int64_t asked = repo_.FetchesAsked();
  const bool synced = Attempt("store", store_, [&] {
    repo_.facts.WithLatest([&](RepoFacts& facts) {
      seq = facts.Seq();
      fetch_wanted_ = fetch_wanted_ || facts.WantsFetch() || asked > fetches_done_;
    });
  });
  if (!synced) return;
  if (!fetch_wanted_ && Clock() >= next_routine_fetch_) {
    fetch_wanted_ = Clock() >= last_fetch_ + kLongestFetchInterval || !mirror_.IsCurrent();
    if (!fetch_wanted_) return NoteMirrorCurrent();
  }
  if (!fetch_wanted_ || !fetch_.Due(Clock())) return;
  const bool fetched = Attempt("fetch", fetch_, [&] {
    mirror_.Fetch(SecondsOf(Clock()));
    const std::vector<std::string> absent = mirror_.Map(seq);
    repo_.UpdateHealth([&](RepoHealth& health) {
      health.loaded = true;
      health.errors.erase("map");
      if (!absent.empty()) {
        health.errors["map"] = fmt::format("the repository has no branch {}", fmt::join(absent, ", "));
      }
    });
    NoteMirrorCurrent();
  });
  repo_.FetchesDone(fetches_done_ = asked);
  if (!fetched) return;
  fetch_wanted_ = false;
  last_fetch_ = Clock();
  fetch_.not_before = Clock() + kLeastFetchInterval;
}

void Reconciler::NoteMirrorCurrent() {
  repo_.UpdateHealth([&](RepoHealth& health) { health.fetched_at = SecondsOf(Clock()); });
  next_routine_fetch_ = Clock() + repo_.shared.config.poll_interval;
}

Instant Reconciler::NextDue() const {
  Instant next = Clock() + kLongestSleep;
  next = std::min(next, std::max(fetch_.not_before, fetch_wanted_ ? Instant() : next_routine_fetch_));
  if (!leading_) return next;
  next = std::min(next, poll_.not_before);
  if (warehouse_ && !warehouse_->Asked()) next = std::min(next, import_.not_before);
  if (!identified_ || (warehouse_ && warehouse_->HoldsPosts())) return next;
  for (const auto& [job, state] : jobs_) next = std::min(next, std::max(state.backoff.not_before, publish_.not_before));
  return next;
}

}  // namespace nightjar
