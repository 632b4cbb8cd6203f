#include "bot/facts/pr_run_keeper.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "analysis/history/pr_run_expiry.h"
#include "base/log.h"
#include "base/stages.h"
#include "bot/facts/poller.h"
#include "bot/facts/pr_allowance.h"

namespace nightjar {
namespace {

constexpr Time kKeeperPeriodSeconds = 3600;
constexpr size_t kAsksInPeriod = 30;

}  // namespace

bool PrRunKeeper::AskAboutOne(Time now) {
  const Time period_began = now - kKeeperPeriodSeconds;
  std::erase_if(asked_, [&](const auto& entry) { return entry.second < period_began; });
  if (asked_.size() >= kAsksInPeriod) return false;
  const auto facts = repo_.facts.Current();
  // The lowest number first: polls show whatever is new, so the honest runs that are left are of old PRs.
  std::optional<PrNumber> next;
  for (const auto& commit : facts->Branch("").snapshot->pr_runs().LeftOut()) {
    for (const LeftOutRun& run : commit.second) {
      const bool undecided = run.standing == RunStanding::kUnknownPr || run.standing == RunStanding::kNotHead;
      if (!undecided || !run.pr || run.received_at < period_began || asked_.contains(*run.pr)) continue;
      const PlacedPull* known = facts->Branch("").snapshot->pulls().Find(*run.pr);
      if (known == nullptr || !known->Merged()) next = std::min(*run.pr, next.value_or(*run.pr));
    }
  }
  if (!next) return false;
  const StageTimer timer(Stage::kPoll);
  const PrNumber number = *next;
  asked_[number] = now;
  int learnt = 0;
  IgnoringNotFound([&] {
    if (const auto pull = forge_.FindPull(number)) learnt = repo_.shared.store.AddPulls(repo_.id, {*pull});
  });
  return learnt > 0;
}

void PrRunKeeper::Expire(Time now) {
  const auto facts = repo_.facts.Latest();
  const Snapshot& snapshot = *facts->Branch("").snapshot;
  MakeRoom(snapshot, now);
  const std::optional<int> days = repo_.config.pr_runs_days;
  if (!days || expired_at_ > now - kKeeperPeriodSeconds) return;
  Delete(UnneededPrRuns(snapshot, now - *days * kSecondsPerDay),
         fmt::format("no merged PR needs them, and pr_runs_days is {}", *days), now);
  expired_at_ = now;
}

void PrRunKeeper::MakeRoom(const Snapshot& snapshot, Time now) {
  std::vector<std::string> digests;
  for (const auto& commit : snapshot.pr_runs().LeftOut()) {
    for (const LeftOutRun& run : commit.second) {
      if (IsUnconfirmed(run.standing) && run.received_at < now - kPollOverlapSeconds) digests.push_back(run.digest);
    }
  }
  if (digests.empty() || !IsCrowded(repo_.facts.Weigh({}).unconfirmed.before, repo_.shared.config.limits.pr_token)) {
    return;
  }
  Delete(digests, "the forge did not confirm them, and they left others little room", now);
}

void PrRunKeeper::Delete(const std::vector<std::string>& digests, const std::string& why, Time now) {
  if (repo_.shared.dry_run && !digests.empty()) {
    Log(LogLevel::kInfo, "PR runs would expire",
        {{"repo", repo_.config.name}, {"runs", static_cast<int64_t>(digests.size())}, {"why", why}});
    return;
  }
  // Webhooks and uploads wait for one batch at most.
  constexpr size_t kBatchRuns = 500;
  for (std::span rest(digests); !rest.empty() && !repo_.Stopping();) {
    const auto batch = rest.first(std::min(kBatchRuns, rest.size()));
    const int deleted = repo_.shared.store.DeleteRuns(repo_.id, batch, {"nightjar", why, now});
    Log(LogLevel::kInfo, "PR runs expired", {{"repo", repo_.config.name}, {"runs", deleted}, {"why", why}});
    rest = rest.subspan(batch.size());
  }
}

}  // namespace nightjar
