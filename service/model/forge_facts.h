#pragma once

#include <cstdint>
#include <string>

#include "model/pull_request.h"

namespace nightjar {

// A PR as the forge showed it at one time.
struct ForgePull : PullRequest {
  Time updated_at = 0;
};

// A "/nightjar ..." line in a comment on a PR or an issue.
struct ChatCommand {
  int64_t id = 0;  // The comment's. Not above 0 for a request through the API, whose token has been checked.
  std::optional<PrNumber> pr;  // Empty stands for every PR that has a comment.
  std::string who;
  std::string line;       // What follows "/nightjar", if anything does.
  bool on_issue = false;  // The comment is on a plain issue, whose number is in `pr`.
};

}  // namespace nightjar
