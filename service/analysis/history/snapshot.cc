#include "analysis/history/snapshot.h"

#include "analysis/history/pull_subjects.h"

namespace nightjar {

const std::string& Snapshot::BranchMeasuring(Place place) const {
  std::optional<size_t> first;
  if (!IsInherited(place)) return branch();
  for (const SharedRun& run : timeline().Find(place)->runs) {
    const auto owner = NightlyBranchOf(*run, *common_.branches);
    if (owner && (!first || owner < first)) first = owner;
  }
  return first ? (*common_.branches)[*first] : branch();
}

PathList Snapshot::PathsOf(const PlacedPull& pull) const {
  if (!pull.Mapped() || pull.place() == Place(0) || !common_.clone.changed_paths) return nullptr;
  if (!pull.location.OnLine()) {
    const Commit& own = *pull.location.commit;
    // Any other commit may be only the last of several.
    const bool is_whole =
        NamesPull(own.subject, pull.number) || (own.is_merge && !SameCommit(own.id, pull.head_commit));
    const PathList paths = is_whole ? common_.clone.changed_paths("", own.id) : nullptr;
    return paths ? paths : PathsChanged(pull.place() - 1, pull.place());
  }
  if (!pull.commit_count && MayBeRebased(pull)) {
    const Place before = pull.place() - 1;
    const Commit& commit = line().At(before);
    const bool may_own = before > Place(0) && !commit.is_merge && !PullNumberIn(commit.subject);
    if (may_own && pulls().OwnersOf(before).empty()) return nullptr;
  }
  return PathsChanged(std::max(pulls().FirstOwned(pull), Place(1)) - 1, pull.place());
}

}  // namespace nightjar
