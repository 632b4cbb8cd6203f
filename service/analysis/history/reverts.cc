#include "analysis/history/reverts.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>

#include "analysis/history/pull_subjects.h"
#include "analysis/history/revert_search.h"
#include "analysis/history/timeline.h"
#include "model/revert_clues.h"

namespace nightjar {
namespace {

using RevertLinks = std::vector<RevertIndex::Link>;

RevertLinks::const_iterator FirstLinkFrom(const RevertLinks& links, Place place) {
  return std::ranges::lower_bound(links, place, {}, [](const RevertIndex::Link& link) { return link.later.place; });
}

RevertLinks TakeLinksFrom(RevertLinks& links, Place place) {
  RevertLinks taken(FirstLinkFrom(links, place), links.cend());
  links.resize(links.size() - taken.size());
  return taken;
}

std::vector<Place> LinkedPlaces(const RevertLinks& links, Place after, Place through) {
  std::set<Place> places;
  for (auto link = FirstLinkFrom(links, after + 1); link != links.end() && link->later.place <= through; ++link) {
    places.insert(link->earlier.place);
  }
  return {places.begin(), places.end()};
}

std::string_view TitleOf(const LandedChange& change, const CommitLine& line, const PullIndex& pulls) {
  const std::string_view title = change.pr ? std::string_view(pulls.Find(*change.pr)->title) : "";
  return title.empty() ? line.At(change.place).subject : title;
}

// What a change and all its relands have in common.
std::string_view BareTitle(std::string_view title) {
  const std::string_view shorter = RelandedTitle(title).value_or(WithoutPullNumber(title));
  return shorter.size() == title.size() ? title : BareTitle(shorter);
}

// The changes that stand reverted at some point of the line.
class RevertedChanges {
 public:
  RevertedChanges(const CommitLine& line, const PullIndex& pulls) : line_(line), pulls_(pulls) {}

  void Add(const LandedChange& change) { by_title_[BareTitle(TitleOf(change, line_, pulls_))].insert(change); }
  void Remove(const LandedChange& change) { by_title_[BareTitle(TitleOf(change, line_, pulls_))].erase(change); }

  // The one that the title of `change` names.
  std::optional<LandedChange> NamedBy(const LandedChange& change) const {
    if (by_title_.empty()) return std::nullopt;
    const std::string_view title = TitleOf(change, line_, pulls_);
    const auto said = RelandedTitle(title);
    if (said) {
      const auto number = said->starts_with('#') ? LeadingPullNumber(said->substr(1)) : PullNumberIn(*said);
      const PlacedPull* pull = number ? pulls_.Find(*number) : nullptr;
      if (pull != nullptr && pull->Mapped() && Has({pull->place(), number})) return LandedChange{pull->place(), number};
    }
    const auto same = by_title_.find(BareTitle(title));
    if (same == by_title_.end() || same->second.empty()) return std::nullopt;
    // The subjects of direct pushes repeat too often to mean anything.
    const LandedChange& latest = *same->second.rbegin();
    return said || latest.pr ? std::optional(latest) : std::nullopt;
  }

 private:
  bool Has(const LandedChange& change) const {
    const auto same = by_title_.find(BareTitle(TitleOf(change, line_, pulls_)));
    return same != by_title_.end() && same->second.contains(change);
  }

  const CommitLine& line_;
  const PullIndex& pulls_;
  std::unordered_map<std::string_view, std::set<LandedChange>> by_title_;
};

}  // namespace

std::optional<Place> RevertIndex::Refresh(const CommitLine& line, const PullIndex& pulls, Place from) {
  // A PR that is new may take commits from a later one, which was rebased.
  for (const PlacedPull* pull : pulls.Between(from - 1, line.End())) from = std::min(from, pull->first_place);
  const RevertLinks old_reverts = TakeLinksFrom(reverts_, from);
  const RevertLinks old_relands = TakeLinksFrom(relands_, from);
  std::erase_if(first_revert_, [&](const auto& entry) { return entry.second.place >= from; });
  for (const Link& link : FindReverts(line, pulls, from)) {
    reverts_.push_back(link);
    first_revert_.emplace(link.earlier, link.later);
  }
  if (!reverts_.empty()) FindRelands(line, pulls, ChangesFrom(line, pulls, from));

  RevertLinks differing;
  std::set_symmetric_difference(old_reverts.begin(), old_reverts.end(), FirstLinkFrom(reverts_, from), reverts_.cend(),
                                std::back_inserter(differing));
  std::set_symmetric_difference(old_relands.begin(), old_relands.end(), FirstLinkFrom(relands_, from), relands_.cend(),
                                std::back_inserter(differing));
  std::optional<Place> first;
  for (const Link& link : differing) KeepFirst(first, link.earlier.place);
  return first;
}

void RevertIndex::FindRelands(const CommitLine& line, const PullIndex& pulls,
                              const std::vector<LandedChange>& changes) {
  RevertedChanges reverted(line, pulls);
  size_t next_revert = 0;
  size_t next_reland = 0;
  const auto catch_up = [&](Place place) {
    for (; next_revert < reverts_.size() && reverts_[next_revert].later.place < place; ++next_revert) {
      const Link& link = reverts_[next_revert];
      if (first_revert_.at(link.earlier) == link.later) reverted.Add(link.earlier);
    }
    for (; next_reland < relands_.size(); ++next_reland) reverted.Remove(relands_[next_reland].earlier);
  };
  const auto undone_by = [&](const LandedChange& change) {
    const auto first = std::ranges::lower_bound(reverts_, change, {}, &Link::later);
    return std::span<const Link>(first, std::ranges::upper_bound(reverts_, change, {}, &Link::later));
  };
  for (const LandedChange& change : changes) {
    catch_up(change.place);
    std::set<LandedChange> originals;
    for (const Link& revert : undone_by(change)) {
      for (const Link& original : undone_by(revert.earlier)) originals.insert(original.earlier);
    }
    if (const auto named = originals.empty() ? reverted.NamedBy(change) : std::nullopt) originals.insert(*named);
    for (const LandedChange& original : originals) relands_.push_back({change, original});
  }
}

std::optional<Revert> RevertIndex::RevertOf(const LandedChange& change) const {
  const auto found = first_revert_.find(change);
  if (found == first_revert_.end()) return std::nullopt;
  return Revert{found->second.place, found->second.pr};
}

std::vector<Place> RevertIndex::RevertedBetween(Place after, Place through) const {
  return LinkedPlaces(reverts_, after, through);
}

std::vector<Place> RevertIndex::RelandedBetween(Place after, Place through) const {
  return LinkedPlaces(relands_, after, through);
}

}  // namespace nightjar
