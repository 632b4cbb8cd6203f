#pragma once

#include <memory>
#include <string>

#include "store/store.h"

namespace nightjar {

// The right to publish for one repository. Of the replicas on a PostgreSQL database, one has it at a time.
// One thread at a time.
class Lease {
 public:
  Lease(std::string location, RepoId repo) : location_(std::move(location)), repo_(repo) {}

  // Takes the lease if it is free. False while another has it or the database is away.
  bool Acquire();
  // Asks the database whether it has been held without a break since it was acquired.
  bool Held();

 private:
  std::string location_;
  RepoId repo_;
  std::unique_ptr<Connection> connection_;  // The lock lives and dies with it.
  bool held_ = false;
};

// Throws InputError if `location` is a pooler that lends one server session to several clients, as PgBouncer does in
// transaction mode. The lease belongs to a session, so there two replicas could both hold it.
void RequireOwnSessions(const std::string& location);

}  // namespace nightjar
