#pragma once

#include "bot/reconcile/service.h"
#include "server/http.h"

namespace nightjar {

// What a request's token allows in one repository.
struct Access {
  bool read = false;
  bool upload_pr_runs = false;
  bool write = false;
  bool anonymous = true;  // Its token, if it has one, may not read the repository.
};

// With a null `repo`, what the token allows in the service as a whole. A public repository lets anyone read.
Access AccessOf(const Request& request, const Config& config, const RepoConfig* repo);

// Throws 401 for a token that is absent or unknown, and 403 for a known one, unless `allowed`.
void Require(bool allowed, const Request& request, const Config& config, std::string_view needed);

}  // namespace nightjar
