#include "analysis/history/changes.h"

#include <algorithm>

namespace nightjar {

std::vector<LandedChange> ChangesFrom(const CommitLine& line, const PullIndex& pulls, Place from) {
  std::vector<LandedChange> changes;
  if (from >= line.End()) return changes;
  const auto after = from == Place(0) ? std::nullopt : std::optional(from - 1);
  changes.reserve(line.End() - from);
  for (const PlacedPull* pull : pulls.Between(after, *line.Tip())) changes.push_back({pull->place(), pull->number});
  const auto of_pulls = std::ssize(changes);
  for (const Place place : pulls.OtherCommitsBetween(after, *line.Tip())) changes.push_back({place});
  std::inplace_merge(changes.begin(), changes.begin() + of_pulls, changes.end());
  return changes;
}

std::vector<LandedChange> ChangesOwning(const CommitLine& line, const PullIndex& pulls,
                                        const CommitLocation& location) {
  const Place place = *location.place;
  std::vector<LandedChange> changes;
  for (CommitLocation inner = location; !inner.OnLine(); inner = line.MergeOf(inner)) {
    for (const PlacedPull* pull : pulls.Between(place - 1, place)) {
      if (pull->location.commit == inner.commit) changes.push_back({place, pull->number});
    }
    if (!changes.empty()) return changes;
  }
  const std::vector<const PlacedPull*> owners = pulls.OwnersOf(place);
  changes.reserve(owners.size());
  for (const PlacedPull* pull : owners) changes.push_back({pull->place(), pull->number});
  if (changes.empty()) changes.push_back({place});
  return changes;
}

}  // namespace nightjar
