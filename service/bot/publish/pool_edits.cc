#include "bot/publish/pool_edits.h"

#include <utility>

namespace nightjar {
namespace {

// Two, so that a change can be taken back.
constexpr int64_t kPoolEditsAWeek = 2;
// By then the pool is closed, as it is of one week.
constexpr Time kPoolEditSeconds = 7 * kSecondsPerDay;

// The record that has been free for longest, or will be first, and from when.
std::pair<Time, PostKey> NextPoolEdit(const Posts& posts, PrNumber pr) {
  std::optional<std::pair<Time, PostKey>> next;
  for (int64_t serial = 0; serial < kPoolEditsAWeek; ++serial) {
    const PostKey key{.kind = PostKind::kPoolEdit, .pr = pr, .serial = serial};
    const Time free_at = WasSent(posts, key) ? *posts.at(key).posted_at + kPoolEditSeconds : 0;
    if (!next || free_at < next->first) next = {free_at, key};
  }
  return *next;
}

PostKey HeldEditKey(PrNumber pr) { return {.kind = PostKind::kPoolEdit, .pr = pr, .serial = -1}; }

}  // namespace

bool IsPoolEditOwed(const Posts& posts, PrNumber pr) { return WasSent(posts, HeldEditKey(pr)); }

void RememberHeldEdit(const Posts& posts, PrNumber pr, Instant now, Plan& plan) {
  if (plan.held_until.has_value() == IsPoolEditOwed(posts, pr)) return;
  plan.records[HeldEditKey(pr)] = plan.held_until ? Post{.posted_at = SecondsOf(now)} : Post();
}

std::optional<Instant> PoolEditHeldUntil(const Posts& posts, PrNumber pr, Instant now) {
  const Instant free_at = InstantOf(NextPoolEdit(posts, pr).first);
  return free_at > now ? std::optional(free_at) : std::nullopt;
}

void CountPoolEdit(const Posts& posts, PrNumber pr, Instant now, Plan& plan) {
  plan.records[NextPoolEdit(posts, pr).second] = {.posted_at = SecondsOf(now)};
}

}  // namespace nightjar
