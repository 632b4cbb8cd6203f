#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/assess/assessor.h"

namespace nightjar {

// Finds the regressions of one branch whose posts may be out of date. What ends or changes a regression can lie far
// from its PRs, as a fix or a person's word does, so the first place that changed does not lead to them. It keeps a
// hash of each instead. A regression that has recovered is looked at again only if something changes before its
// recovery, so an update costs by the regressions that stand, and not by the length of the history.
//
// Nothing is stored: after a start everything counts as changed, and is held against the posts themselves.
class RegressionWatch {
 public:
  struct Changes {
    std::map<std::string, Place>
        ids;                   // Of regressions of the nightlies, with their posts; the root for one that is gone.
    std::set<PrNumber> pulls;  // That they concerned before, or do now.
  };

  // Forgets everything. The next update reports those ids, whether or not they still stand for something.
  void StartOver(const std::vector<std::string>& ids);

  // `from` is the first place that changed, if any did. It takes up the regressions of nightlies run from `since` on.
  Changes Update(Assessor& assessor, std::optional<Place> from, Time since);

  // Takes up one that a comment speaks of: from before `since`, or of a PR's own run.
  void Include(const Snapshot& snapshot, const Regression& regression);

  // As of the last update.
  std::vector<PrNumber> PullsOf(const std::string& id) const;

 private:
  struct Mark {
    std::string hash;
    std::vector<PrNumber> pulls;
    std::optional<Place> recovered_at;
  };

  static Mark MarkOf(const Snapshot& snapshot, const Regression& regression);
  // Moves `from` back for what History does not count as a change of any place.
  std::optional<Place> Widen(const Snapshot& snapshot, std::optional<Place> from);
  void Note(const Snapshot& snapshot, const Regression& regression, Changes& changes);

  std::map<std::string, Mark> marks_;
  Place line_end_;
  std::vector<TriageDecision> decisions_;
};

}  // namespace nightjar
