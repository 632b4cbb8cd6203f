#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/history/pr_run_ledger.h"

// What untrusted runs take up, for the service to hold against its limits.
namespace nightjar {

struct RunUsage {
  size_t runs = 0;
  size_t bytes = 0;      // An estimate of the memory.
  size_t new_names = 0;  // Distinct ones. See IsNewName.
};

// An account without an upload, and with it.
struct UsageChange {
  RunUsage before, after;
};

struct UploadWeight {
  // What a PR and its commits hold already is only their confirmed runs, since anyone can send others in their name.
  std::map<std::pair<PrNumber, std::string>, UsageChange> commits;
  std::map<PrNumber, UsageChange> pulls;
  UsageChange unconfirmed;
  UsageChange repository;

  std::vector<RunStanding> standings;  // Of the upload's runs that have samples.
  // True if each of its unconfirmed runs names a PR that is open, or may just have been opened.
  bool may_be_confirmed = true;
  // Among the names that it is first to bring.
  size_t longest_new_name = 0;
  size_t most_namesakes = 0;
};

// `upload` holds untrusted runs, with their time of arrival. The ledger must be refreshed.
UploadWeight WeighUpload(const Results& upload, const PrRunLedger& ledger, const Catalog& catalog, PullHeads& heads,
                         const PullIndex& pulls);

}  // namespace nightjar
