#include "server/reply_budget.h"

#include <fmt/format.h>

namespace nightjar {

HttpError TooLargeWithoutToken(size_t limit_bytes) {
  return {413, fmt::format("without a token, an answer may take {} bytes; ask for less, for JSON with compact=true "
                           "where the route has it, or send a token",
                           limit_bytes)};
}

void ReplyBudget::RequireRoom(size_t reply_bytes, size_t held) const {
  if (reply_bytes <= kFreeBytes) return;
  if (reply_bytes > bytes_ / 2) throw TooLargeWithoutToken(bytes_ / 2);
  if (reply_bytes > (bytes_ - held) / 2) {
    throw HttpError(429, "too many large answers are on their way to readers without a token; try again, or send one");
  }
}

Hold ReplyBudget::Take(size_t reply_bytes) {
  if (reply_bytes <= kFreeBytes) return nullptr;
  size_t held = held_;
  do {
    RequireRoom(reply_bytes, held);
  } while (!held_.compare_exchange_weak(held, held + reply_bytes));
  return {this, [this, reply_bytes](void*) { held_ -= reply_bytes; }};
}

}  // namespace nightjar
