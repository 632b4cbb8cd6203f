#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"
#include "store/store.h"

namespace nightjar {

// All the tracked branches of a repository at one moment. It never changes, so any thread may read it.
struct RepoSnapshot {
  FactsCursor cursor;                // How far it has got in the store.
  std::vector<BranchView> branches;  // In the order of the configuration.
  // True if facts that came after the last fetch name commits that the branches lack.
  bool wants_fetch = false;
  // The PRs that may be off their branch only because of that.
  std::set<PrNumber> unfetched;

  // The branches share these.
  const Rules& rules() const { return branches.front().snapshot->rules(); }
  const Catalog& catalog() const { return branches.front().snapshot->catalog(); }

  // The first if `name` is empty. Throws NotFoundError.
  const BranchView& Branch(const std::string& name) const;
  // The branch that gives a PR its verdict: its base, else the first that has it. Null if none does, as for one that
  // was closed unmerged, or is open while open PRs are not assessed.
  const BranchView* FindBranchOf(PrNumber pr) const;
  // The same, but throws NotFoundError.
  const BranchView& BranchOf(PrNumber pr) const;
};

}  // namespace nightjar
