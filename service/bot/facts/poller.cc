#include "bot/facts/poller.h"

#include <algorithm>

#include "base/log.h"
#include "base/stages.h"
#include "base/text.h"

namespace nightjar {
namespace {

constexpr const char* kMergesCursor = "merges polled";
constexpr const char* kCommandsCursor = "comments polled";

}  // namespace

void Poller::Identify() {
  const StageTimer timer(Stage::kPoll);
  const RepoDescription described = forge_.Describe(repo_.Stored().forge_id);
  repo_.Identify(described.id, described.name);
}

void Poller::PollMerges() {
  const StageTimer timer(Stage::kPoll);
  Store& store = repo_.shared.store;
  const auto cursor = ParseInteger(store.State(repo_.id, kMergesCursor));
  const Time horizon = cursor ? *cursor - kPollOverlapSeconds : repo_.comment_since - kPollLeadSeconds;
  const PullPage first = forge_.RecentPulls("", cursor == etag_cursor_ ? etag_ : "");
  int found = 0;
  for (PullPage page = first;; page = forge_.RecentPulls(page.next, "")) {
    found += store.AddPulls(repo_.id, page.merged);
    store.AddPulls(repo_.id, page.unmerged);
    if (page.next.empty() || page.oldest_update < horizon) break;
    if (repo_.Stopping()) return;
  }
  // Both move only now, so that a poll which failed half way is made again.
  if (first.newest_update > cursor) store.SetState(repo_.id, kMergesCursor, std::to_string(*first.newest_update));
  etag_ = first.etag;
  etag_cursor_ = std::max(cursor, first.newest_update);
  if (found > 0) Log(LogLevel::kInfo, "merges polled", {{"repo", repo_.config.name}, {"pulls", found}});
}

void Poller::PollCommands(Time now) {
  const StageTimer timer(Stage::kPoll);
  Store& store = repo_.shared.store;
  const auto cursor = ParseInteger(store.State(repo_.id, kCommandsCursor));
  const Time since = cursor.value_or(std::max(repo_.Stored().first_seen, now - kPollLeadSeconds));
  const auto [commands, latest] = forge_.CommandsSince(since - kPollOverlapSeconds);
  for (const ChatCommand& command : commands) store.AddCommand(repo_.id, command);
  if (latest > since) store.SetState(repo_.id, kCommandsCursor, std::to_string(latest));
}

void Poller::Complete(const std::set<PrNumber>& numbers, int& learnt) {
  const StageTimer timer(Stage::kPoll);
  std::vector<PrNumber> lacking;
  const auto facts = repo_.facts.Current();
  for (const PrNumber number : numbers) {
    const BranchView* branch = facts->FindBranchOf(number);
    const PlacedPull* pull = branch == nullptr ? nullptr : branch->snapshot->pulls().Find(number);
    if (pull == nullptr || pull->merged_at < repo_.comment_since - kPollLeadSeconds) continue;
    const bool uncounted = !pull->commit_count && MayBeRebased(*pull) && !counted_.contains(number);
    if (pull->merge_commit.empty() || uncounted) lacking.push_back(number);
  }
  // One that keeps failing must not keep the others from being asked about.
  std::rotate(lacking.begin(), std::ranges::upper_bound(lacking, last_asked_), lacking.end());
  for (const PrNumber number : lacking) {
    if (repo_.Stopping()) break;
    last_asked_ = number;
    IgnoringNotFound([&] {
      if (const auto pull = forge_.FindPull(number)) learnt += repo_.shared.store.AddPulls(repo_.id, {*pull});
    });
    counted_.insert(number);
  }
}

}  // namespace nightjar
