#include "analysis/history/pull_index.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "analysis/history/pull_subjects.h"
#include "analysis/history/timeline.h"
#include "model/results.h"

namespace nightjar {
namespace {

bool EarlierOnLine(const PlacedPull* a, const PlacedPull* b) {
  return std::pair(a->place(), a->number) < std::pair(b->place(), b->number);
}

// A rebase leaves no merge commit among its commits.
Place FirstOwnedPlace(const PlacedPull& pull, const CommitLine& line) {
  Place first = pull.place();
  const int count = MayBeRebased(pull) ? pull.commit_count.value_or(1) : 1;
  while (first > Place(0) && pull.place() - first + 1 < count && !line.At(first - 1).is_merge) --first;
  return first;
}

// Where a bot such as bors merges, the forge only sees the PR's head arrive. It then gives that head as the merge
// commit, or a trial merge, or none.
CommitLocation LocationOf(const PullRequest& pull, const CommitLine& line) {
  const CommitLocation given = line.Find(pull.merge_commit);
  if (given.OnLine() || (given.Reachable() && NamesPull(given.commit->subject, pull.number))) return given;
  const CommitLocation head = given.Reachable() ? given : line.Find(pull.head_commit);
  if (head.state != CommitLocation::State::kOffLine) return given;
  const CommitLocation merge = line.MergeOf(head);
  if (NamesPull(merge.commit->subject, pull.number)) return merge;
  const bool merges_head = given.Reachable() && SameCommit(merge.commit->second_parent, pull.head_commit);
  return merges_head && !PullNumberIn(merge.commit->subject) ? merge : given;
}

}  // namespace

bool MayBeRebased(const PlacedPull& pull) {
  const Commit* commit = pull.location.commit;
  return pull.location.OnLine() && !commit->is_merge && !NamesPull(commit->subject, pull.number);
}

void Landed::Join(const Landed& other) {
  std::vector<PrNumber> both;
  std::ranges::set_union(pulls, other.pulls, std::back_inserter(both));
  pulls = std::move(both);
  other_commits = std::max(other_commits, other.other_commits);
}

std::vector<PrNumber> Without(std::vector<PrNumber> numbers, PrNumber own) {
  std::erase(numbers, own);
  return numbers;
}

void PullIndex::Add(PullRequest pull) {
  const PrNumber number = pull.number;
  if (const PlacedPull* known = Find(number); known != nullptr && known->Mapped()) {
    KeepFirst(changed_from_, known->first_place);
    by_place_.erase(std::ranges::lower_bound(by_place_, known, EarlierOnLine));
  } else if (known != nullptr) {
    const auto [first, last] = std::equal_range(unmapped_.begin(), unmapped_.end(), number);
    unmapped_.erase(first, last);
  }
  pulls_.Edit(number).Edit() = PlacedPull{std::move(pull)};
  waiting_.push_back(number);
}

void PullIndex::LineChanged(bool rewritten) {
  std::ranges::copy(std::exchange(unmapped_, {}), std::back_inserter(waiting_));
  if (!rewritten) return;
  for (const PlacedPull* pull : std::exchange(by_place_, {})) waiting_.push_back(pull->number);
  for (const PrNumber number : waiting_) pulls_.Edit(number).Edit().location = {};
}

std::optional<Place> PullIndex::Refresh(const CommitLine& line) {
  std::ranges::sort(waiting_);
  waiting_.erase(std::unique(waiting_.begin(), waiting_.end()), waiting_.end());
  const auto placed = std::ssize(by_place_);
  const auto unmapped = std::ssize(unmapped_);
  for (const PrNumber number : std::exchange(waiting_, {})) {
    const PlacedPull& known = *Find(number);
    if (!known.Merged()) continue;
    const CommitLocation location = LocationOf(known, line);
    if (!location.Reachable()) unmapped_.push_back(number);
    if (location.state == known.location.state) continue;
    PlacedPull& pull = pulls_.Edit(number).Edit();
    pull.location = location;
    if (!pull.Mapped()) continue;
    pull.first_place = FirstOwnedPlace(pull, line);
    KeepFirst(changed_from_, pull.first_place);
    by_place_.push_back(&pull);
  }
  std::inplace_merge(unmapped_.begin(), unmapped_.begin() + unmapped, unmapped_.end());
  const auto fresh = by_place_.begin() + placed;
  if (fresh != by_place_.end()) {
    std::sort(fresh, by_place_.end(), EarlierOnLine);
    std::inplace_merge(std::lower_bound(by_place_.begin(), fresh, *fresh, EarlierOnLine), fresh, by_place_.end(),
                       EarlierOnLine);
  }
  return std::exchange(changed_from_, std::nullopt);
}

const PlacedPull* PullIndex::Find(PrNumber number) const {
  const auto* found = pulls_.Find(number);
  return found == nullptr ? nullptr : &**found;
}

std::vector<const PlacedPull*> PullIndex::Open() const {
  std::vector<const PlacedPull*> open;
  for (const auto& entry : pulls_) {
    if (!entry.second->EndedAt()) open.push_back(&*entry.second);
  }
  return open;
}

std::vector<const PlacedPull*> PullIndex::Merged() const {
  std::vector<const PlacedPull*> merged;
  for (const auto& [number, pull] : pulls_) {
    if (pull->Merged()) merged.push_back(&*pull);
  }
  return merged;
}

bool PullIndex::AnyMerged(const std::function<bool(const PlacedPull&)>& test) const {
  for (const auto& [number, pull] : pulls_) {
    if (pull->Merged() && test(*pull)) return true;
  }
  return false;
}

std::span<const PlacedPull* const> PullIndex::Between(std::optional<Place> after, Place through) const {
  const auto past = [&](Place place) { return std::ranges::upper_bound(by_place_, place, {}, &PlacedPull::place); };
  const auto first = after ? past(*after) : by_place_.begin();
  return {first, std::max(first, past(through))};
}

template <typename Visit>
void PullIndex::EachUnowned(std::optional<Place> after, Place through, const Visit& visit) const {
  // The first place that no PR so far can own.
  Place free = after ? *after + 1 : Place(0);
  const std::span<const PlacedPull* const> pulls = Between(after, through);
  for (auto next = pulls.begin(); next != pulls.end();) {
    const Place place = (*next)->place();
    // PRs that share a commit own what the longest of them does.
    std::optional<Place> owned_from;
    for (; next != pulls.end() && (*next)->place() == place; ++next) {
      if ((*next)->location.OnLine()) KeepFirst(owned_from, (*next)->first_place);
    }
    if (!owned_from) continue;
    if (free < *owned_from) visit(free, *owned_from);
    free = place + 1;
  }
  if (free <= through) visit(free, through + 1);
}

Landed PullIndex::LandedBetween(std::optional<Place> after, Place through) const {
  Landed landed;
  for (const PlacedPull* pull : Between(after, through)) landed.pulls.push_back(pull->number);
  std::ranges::sort(landed.pulls);
  EachUnowned(after, through, [&](Place first, Place end) { landed.other_commits += end - first; });
  return landed;
}

std::vector<Place> PullIndex::OtherCommitsBetween(std::optional<Place> after, Place through) const {
  std::vector<Place> places;
  EachUnowned(after, through, [&](Place first, Place end) {
    for (; first < end; ++first) places.push_back(first);
  });
  return places;
}

Place PullIndex::FirstOwned(const PlacedPull& pull) const {
  const auto earlier = Between(pull.first_place - 1, pull.place() - 1);
  return earlier.empty() ? pull.first_place : earlier.back()->place() + 1;
}

std::vector<const PlacedPull*> PullIndex::OwnersOf(Place place) const {
  std::vector<const PlacedPull*> owners;
  const auto first = std::ranges::lower_bound(by_place_, place, {}, &PlacedPull::place);
  for (auto next = first; next != by_place_.end() && (*next)->place() == (*first)->place(); ++next) {
    if ((*next)->location.OnLine() && (*next)->first_place <= place) owners.push_back(*next);
  }
  return owners;
}

}  // namespace nightjar
