#include "analysis/history/revert_search.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <unordered_map>

#include "analysis/history/pull_subjects.h"
#include "model/revert_clues.h"

namespace nightjar {
namespace {

// What one change says that it reverts.
struct RevertClaim {
  std::vector<CommitLocation> commits;
  std::vector<PrNumber> pulls;
  std::set<std::string_view> titles;
};

class RevertSearch {
 public:
  RevertSearch(const CommitLine& line, const PullIndex& pulls) : line_(line), pulls_(pulls) {}

  std::vector<RevertIndex::Link> From(Place from) {
    if (from >= line_.End()) return {};
    for (const PlacedPull* pull : pulls_.Between(from - 1, *line_.Tip())) ReadPull(*pull);
    // Newest first, so that a commit which its own PR takes back is known as such when its turn comes.
    for (Place place = *line_.Tip(); place >= from && place > Place(0); --place) {
      EachCommitAt(place, [&](const CommitLocation& location) { ReadCommit(location); });
    }
    std::vector<LandedChange> by_title;
    for (const auto& [change, claim] : claims_) {
      if (!LinkExactly(change, claim) && !claim.titles.empty()) by_title.push_back(change);
    }
    LinkByTitle(std::move(by_title));
    return {links_.begin(), links_.end()};
  }

 private:
  template <typename Visit>
  void EachCommitAt(Place place, const Visit& visit) const {
    visit({CommitLocation::State::kOnLine, place, &line_.At(place)});
    for (const Commit& commit : line_.MergedInAt(place)) visit({CommitLocation::State::kOffLine, place, &commit});
  }

  void ReadPull(const PlacedPull& pull) {
    const auto title = RevertedTitle(pull.title);
    std::vector<PrNumber> numbers = ReadRevertClues(pull.title).pulls;
    numbers.insert(numbers.end(), pull.reverts.begin(), pull.reverts.end());
    // People name a branch so for other reasons too, and reuse the button's branch for a fix.
    const auto by_branch = RevertedByBranch(pull.head_branch);
    if (by_branch && (pull.title.empty() || pull.title.find("evert") != std::string::npos)) {
      numbers.push_back(*by_branch);
    }
    if (IsPartialRevert(pull.title)) {
      partial_.insert(pull.number);
    } else if (title || !numbers.empty()) {
      RevertClaim& claim = claims_[{pull.place(), pull.number}];
      claim.pulls = std::move(numbers);
      if (title) claim.titles.insert(*title);
    }
  }

  void ReadCommit(const CommitLocation& location) {
    const Commit& commit = *location.commit;
    const auto title = RevertedTitle(commit.subject);
    if ((!title && !commit.reverts) || IsPartialRevert(commit.subject) || taken_back_.contains(&commit)) return;
    for (const LandedChange& change : ChangesOwning(line_, pulls_, location)) {
      if (change.pr && partial_.contains(*change.pr)) continue;
      if (commit.reverts && ReadClues(*commit.reverts, change)) continue;
      if (title && !TakeBackOwn(change, *title)) claims_[change].titles.insert(*title);
    }
  }

  // True if they name a commit of the change itself.
  bool ReadClues(const RevertClues& clues, const LandedChange& change) {
    RevertClaim& claim = claims_[change];
    claim.pulls.insert(claim.pulls.end(), clues.pulls.begin(), clues.pulls.end());
    bool names_own = false;
    for (const std::string& hash : clues.commits) {
      const CommitLocation named = line_.Find(hash);
      if (!named.Reachable() || *named.place > change.place) continue;
      if (Owns(change, named)) {
        names_own = true;
        taken_back_.insert(named.commit);
      } else {
        claim.commits.push_back(named);
      }
    }
    return names_own;
  }

  // True if the change has a commit with this subject. A rebase outdates the hash by which its revert names it.
  bool TakeBackOwn(const LandedChange& change, std::string_view subject) {
    const PlacedPull* pull = change.pr ? pulls_.Find(*change.pr) : nullptr;
    bool found = false;
    for (Place place = pull != nullptr ? pulls_.FirstOwned(*pull) : change.place; place <= change.place; ++place) {
      EachCommitAt(place, [&](const CommitLocation& location) {
        if (location.commit->subject != subject || !Owns(change, location)) return;
        found = true;
        taken_back_.insert(location.commit);
      });
    }
    return found;
  }

  bool Owns(const LandedChange& change, const CommitLocation& location) const {
    return std::ranges::count(ChangesOwning(line_, pulls_, location), change) > 0;
  }

  bool LinkExactly(const LandedChange& change, const RevertClaim& claim) {
    bool found = false;
    for (const CommitLocation& commit : claim.commits) found = LinkToCommit(change, commit) || found;
    for (const PrNumber number : claim.pulls) found = LinkToPull(change, number) || found;
    return found;
  }

  bool LinkToCommit(const LandedChange& change, const CommitLocation& location) {
    if (*location.place >= change.place) return false;
    for (const LandedChange& earlier : ChangesOwning(line_, pulls_, location)) {
      if (earlier.place < change.place) links_.insert({change, earlier});
    }
    LinkToMembers(change, location);
    return true;
  }

  bool LinkToPull(const LandedChange& change, PrNumber number) {
    const PlacedPull* pull = pulls_.Find(number);
    if (pull == nullptr || !pull->Mapped() || pull->place() >= change.place) return false;
    links_.insert({change, {pull->place(), number}});
    LinkToMembers(change, pull->location);
    return true;
  }

  // The revert of a rollup takes its members with it.
  void LinkToMembers(const LandedChange& change, const CommitLocation& merge) {
    for (const PlacedPull* pull : pulls_.Between(*merge.place - 1, *merge.place)) {
      for (CommitLocation inner = pull->location; !inner.OnLine();) {
        inner = line_.MergeOf(inner);
        if (inner.commit == merge.commit) links_.insert({change, {pull->place(), pull->number}});
      }
    }
  }

  // One walk back along the line serves all of `changes`, which are ascending.
  void LinkByTitle(std::vector<LandedChange> changes) {
    for (Place place = line_.End(); place > Place(0) && (!changes.empty() || !wanted_.empty());) {
      if (wanted_.empty()) place = changes.back().place;
      for (; !changes.empty() && changes.back().place == place; changes.pop_back()) WantTitlesOf(changes.back());
      if (place > Place(0)) OfferTitlesAt(--place);
    }
  }

  void WantTitlesOf(const LandedChange& change) {
    const std::set<std::string_view>& titles = claims_.at(change).titles;
    bool numbered = false;
    for (const std::string_view title : titles) {
      if (const auto number = PullNumberIn(title)) numbered = LinkToPull(change, *number) || numbered;
    }
    if (numbered) return;
    for (const std::string_view title : titles) wanted_[title].push_back(change);
  }

  void OfferTitlesAt(Place place) {
    const auto take = [&](std::string_view title) {
      auto entry = wanted_.extract(title);
      return entry ? std::move(entry.mapped()) : std::vector<LandedChange>();
    };
    for (const PlacedPull* pull : pulls_.Between(place - 1, place)) {
      for (const LandedChange& change : take(pull->title)) LinkToPull(change, pull->number);
    }
    EachCommitAt(place, [&](const CommitLocation& location) {
      const std::string_view subject = location.commit->subject;
      for (const std::string_view title : {subject, WithoutPullNumber(subject)}) {
        for (const LandedChange& change : take(title)) LinkToCommit(change, location);
      }
    });
  }

  const CommitLine& line_;
  const PullIndex& pulls_;
  std::map<LandedChange, RevertClaim> claims_;
  std::set<PrNumber> partial_;
  std::set<const Commit*> taken_back_;
  std::unordered_map<std::string_view, std::vector<LandedChange>> wanted_;
  std::set<RevertIndex::Link> links_;
};

}  // namespace

std::vector<RevertIndex::Link> FindReverts(const CommitLine& line, const PullIndex& pulls, Place from) {
  return RevertSearch(line, pulls).From(from);
}

}  // namespace nightjar
