#include "bot/publish/refusals.h"

#include <fmt/format.h>

#include "base/log.h"
#include "forge/forge_error.h"

namespace nightjar {

void Refusals::Attempt(const std::string& name, const std::string& content, Time now,
                       const std::function<void()>& call) {
  const auto known = refused_.find(name);
  Refusal refusal =
      known != refused_.end() && known->second.content == content ? known->second : Refusal{content, "", now};
  if (!refusal.given_up) {
    try {
      call();
      refused_.erase(name);
      return;
    } catch (const ForgeError& error) {
      if (!error.IsPermanent()) throw;
      refusal.reason = Redact(error.what());
      ++refusal.tries;
      refusal.given_up = refusal.tries >= kLeastTries && now - refusal.since >= least_span_.count();
      refused_[name] = refusal;
      if (!refusal.given_up) throw;
      Log(LogLevel::kError, "given up", {{"post", name}, {"error", refusal.reason}});
    }
  }
  throw ForgeError(ForgeError::Kind::kGivenUp, refusal.reason);
}

bool Refusals::Forget() {
  const bool any = GivenUp().has_value();
  refused_.clear();
  return any;
}

std::optional<Refusals::Standing> Refusals::GivenUp() const {
  const std::pair<const std::string, Refusal>* oldest = nullptr;
  size_t count = 0;
  for (const auto& entry : refused_) {
    if (!entry.second.given_up) continue;
    ++count;
    if (oldest == nullptr || entry.second.since < oldest->second.since) oldest = &entry;
  }
  if (oldest == nullptr) return std::nullopt;
  const auto& [name, refusal] = *oldest;
  return Standing{
      count, refusal.since,
      fmt::format("gave up on {}{}: {}. Mend that with `nightjar doctor`, then restart or ask for a recheck", name,
                  count > 1 ? fmt::format(" and {} more", count - 1) : "", refusal.reason)};
}

}  // namespace nightjar
