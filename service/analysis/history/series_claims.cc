#include "analysis/history/series_claims.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "base/free_list.h"

namespace nightjar {
namespace {

std::string NameKeyOf(const Series& series) { return SeriesKey(series.scenario, series.backend, series.metric); }

std::optional<SeriesId> InCatalog(const Series& series, const Catalog& catalog) {
  return catalog.Find(series.scenario, series.backend, series.metric, series.testbed);
}

}  // namespace

bool IsNewName(const Series& series, const Catalog& catalog) {
  const std::optional<SeriesId> id = InCatalog(series, catalog);
  return !id || catalog.OnlyInPrRuns().contains(*id) || (!series.unit.empty() && series.unit != catalog[*id].unit);
}

std::optional<ClaimId> SeriesClaims::Find(const Series& series) const {
  const auto found = by_name_.find(NameKeyOf(series));
  if (found == by_name_.end()) return std::nullopt;
  for (const ClaimId id : found->second.ids) {
    const Series& known = claims_[id].series;
    if (known.testbed == series.testbed && known.unit == series.unit && known.direction == series.direction) return id;
  }
  return std::nullopt;
}

size_t SeriesClaims::CountNamesakes(const Series& series, bool counted_only) const {
  const auto found = by_name_.find(NameKeyOf(series));
  if (found == by_name_.end()) return 0;
  return std::ranges::count_if(found->second.ids, [&](ClaimId id) { return !counted_only || claims_[id].counted; });
}

ClaimId SeriesClaims::Intern(Series series, const Rules& rules) {
  if (const auto known = Find(series)) return *known;
  const ClaimId id = TakeSlot(claims_, free_);
  by_name_[NameKeyOf(series)].ids.push_back(id);
  const double divisor = ApplyRules(rules, series, 0).DivisorFor(series.unit);
  claims_[id] = {std::move(series), divisor};
  stale_ = true;
  return id;
}

void SeriesClaims::Hold(std::span<const ClaimId> claims, bool untrusted, std::optional<SeriesClaim::Rank> rank) {
  for (const ClaimId id : claims) {
    SeriesClaim& claim = claims_[id];
    claim.held = true;
    claim.held_untrusted = claim.held_untrusted || untrusted;
    if (!rank || (claim.first && claim.first <= rank)) continue;
    claim.first = rank;
    stale_ = true;
  }
}

void SeriesClaims::ReleaseAll() {
  for (SeriesClaim& claim : claims_) {
    claim.held = claim.held_untrusted = false;
    claim.first.reset();
  }
  stale_ = true;
}

// The first run gives it. Later ones fill in what that left open, unless they are trusted less.
SeriesClaims::Meaning SeriesClaims::MeaningAmong(std::vector<ClaimId> ids) const {
  std::erase_if(ids, [&](ClaimId id) { return !claims_[id].first; });
  const auto order = [&](ClaimId id) {
    return std::tie(claims_[id].first, claims_[id].series.unit, claims_[id].series.direction);
  };
  std::sort(ids.begin(), ids.end(), [&](ClaimId a, ClaimId b) { return order(a) < order(b); });
  if (ids.empty()) return {};
  const SeriesClaim& leader = claims_[ids.front()];
  const auto is_untrusted = [](const SeriesClaim& claim) { return claim.first && claim.first->first; };
  Meaning meaning(leader.series.unit, leader.series.direction);
  for (const ClaimId id : ids) {
    const Series& series = claims_[id].series;
    if (is_untrusted(claims_[id]) != is_untrusted(leader) || UnitsClash(meaning.first, series.unit)) continue;
    if (meaning.first.empty()) meaning.first = series.unit;
    if (meaning.second == Direction::kUnknown) meaning.second = series.direction;
  }
  return meaning;
}

void SeriesClaims::DropUnheld() {
  for (auto entry = by_name_.begin(); entry != by_name_.end();) {
    std::erase_if(entry->second.ids, [&](ClaimId id) {
      if (claims_[id].held) return false;
      claims_[id] = {};
      free_.push_back(id);
      return true;
    });
    entry = entry->second.ids.empty() ? by_name_.erase(entry) : std::next(entry);
  }
}

void SeriesClaims::ResolveName(Namesakes& namesakes, CopyOnWrite<Catalog>& catalog, std::set<ClaimId>& changed) {
  const std::optional<std::string> nightly_unit = catalog->UnitInNightlies(claims_[namesakes.ids.front()].series);
  const Meaning meaning = nightly_unit ? Meaning(*nightly_unit, Direction::kUnknown) : MeaningAmong(namesakes.ids);
  const bool redefined = std::exchange(namesakes.meaning, meaning) != meaning && !nightly_unit;
  for (const ClaimId claim_id : namesakes.ids) {
    SeriesClaim& claim = claims_[claim_id];
    const bool fits = claim.first && !UnitsClash(claim.series.unit, meaning.first);
    std::optional<SeriesId> id = fits ? InCatalog(claim.series, *catalog) : std::nullopt;
    if (fits && (!id || redefined)) {
      Series defined = claim.series;
      std::tie(defined.unit, defined.direction) = meaning;
      id = catalog.Edit().InternForPrRuns(std::move(defined));
    }
    if (claim.counted && claim.first && (id != claim.id || redefined)) changed.insert(claim_id);
    claim.counted = claim.first.has_value();
    claim.id = id;
    claim.is_new_name = IsNewName(claim.series, *catalog);
  }
}

std::set<ClaimId> SeriesClaims::Resolve(CopyOnWrite<Catalog>& catalog) {
  std::set<ClaimId> changed;
  if (!std::exchange(stale_, false)) return changed;
  DropUnheld();
  for (auto& entry : by_name_) ResolveName(entry.second, catalog, changed);
  std::set<SeriesId> unused = catalog->OnlyInPrRuns();
  for (const SeriesClaim& claim : claims_) {
    if (claim.id) unused.erase(*claim.id);
  }
  for (const SeriesId id : unused) catalog.Edit().ForgetPrSeries(id);
  return changed;
}

}  // namespace nightjar
