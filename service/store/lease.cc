#include "store/lease.h"

#include "base/error.h"

namespace nightjar {

bool Lease::Held() {
  try {
    if (held_) connection_->Execute("SELECT 1");
  } catch (const StoreError&) {
    connection_.reset();
    held_ = false;
  }
  return held_;
}

bool Lease::Acquire() {
  if (Held()) return true;
  try {
    if (!connection_) connection_ = Connect(location_);
    held_ = connection_->TryLock(repo_);
  } catch (const StoreError&) {
    connection_.reset();
  }
  return held_;
}

void RequireOwnSessions(const std::string& location) {
  if (!IsPostgresUrl(location)) return;
  const auto session_of = [](Connection& sql) { return sql.All("SELECT pg_backend_pid()").at(0).at(0).Integer(); };
  const auto first = Connect(location), second = Connect(location);
  const int64_t own = session_of(*first);
  // Most poolers lend out the session that was freed last. One that takes them in turn moves the first client instead.
  const bool shared = session_of(*second) == own || session_of(*first) != own || session_of(*first) != own;
  if (!shared) return;
  throw InputError(
      "`database` is behind a pooler in transaction or statement mode, where two replicas would both publish; connect "
      "directly, or set pool_mode = session");
}

}  // namespace nightjar
