#pragma once

#include <optional>

#include "bot/publish/plan.h"

// Flap damping. A row at the edge of its band crosses it again and again as other PRs' runs move the pool's median. So
// each comment has a few edits a week for what those runs alone change. `posts` holds the PR's. No I/O.
namespace nightjar {

// When the PR's comment may next be edited for such a change. Empty if it may be now.
std::optional<Instant> PoolEditHeldUntil(const Posts& posts, PrNumber pr, Instant now);

void CountPoolEdit(const Posts& posts, PrNumber pr, Instant now, Plan& plan);

// That an edit is being held is recorded, so that a change of settings meanwhile does not pass it over.
bool IsPoolEditOwed(const Posts& posts, PrNumber pr);
void RememberHeldEdit(const Posts& posts, PrNumber pr, Instant now, Plan& plan);

}  // namespace nightjar
