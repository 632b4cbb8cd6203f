#pragma once

#include <stdexcept>

#include "analysis/history/pr_run_usage.h"
#include "bot/config/config.h"

// The limits on what the PR token may store. Each account has its own, so that whoever fills one leaves the others
// their room. docs/security.md lists them.
namespace nightjar {

// There is no room for runs that the forge has not confirmed. The upload will be taken once it has.
class NotYetConfirmedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The limits on one upload that need no facts. Throws LimitError.
void RefuseLargeUpload(const Results& untrusted);
// The others. Throws LimitError or NotYetConfirmedError.
void RefusePastAllowance(const UploadWeight& weight, const PrTokenLimits& limits);

// True if these unconfirmed runs take up over a quarter of their room.
bool IsCrowded(const RunUsage& unconfirmed, const PrTokenLimits& limits);

}  // namespace nightjar
